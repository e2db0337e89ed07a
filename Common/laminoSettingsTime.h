#pragma once

#include <itkProcessObject.h>

#include <algorithm>

#pragma GCC visibility push(default)
namespace lamino
{

/** When a filter, one before it, or an image that has no source last changed. Unlike ITK's pipeline time, this stays
 * the same while regions are streamed. */
inline itk::ModifiedTimeType GetSettingsTime(itk::ProcessObject & filter);

/** The same for an image's source. It is 0 for null. */
inline itk::ModifiedTimeType GetSettingsTime(const itk::DataObject * data)
{
  if (data == nullptr)
    return 0;
  return data->GetSource() ? GetSettingsTime(*data->GetSource()) : data->GetMTime();
}

inline itk::ModifiedTimeType GetSettingsTime(itk::ProcessObject & filter)
{
  itk::ModifiedTimeType time = filter.GetMTime();
  for (const auto & input : filter.GetInputs())
    time = std::max(time, GetSettingsTime(input));
  return time;
}

} // namespace lamino
#pragma GCC visibility pop
