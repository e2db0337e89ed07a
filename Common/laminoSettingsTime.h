#pragma once

#include <itkProcessObject.h>

#include <algorithm>

namespace lamino
{

/** When a filter, one before it, or an image that has no source last changed. Unlike ITK's pipeline time, this stays
 * the same while regions are streamed. */
inline itk::ModifiedTimeType GetSettingsTime(itk::ProcessObject & filter)
{
  itk::ModifiedTimeType time = filter.GetMTime();
  for (const auto & input : filter.GetInputs())
    if (input)
      time = std::max(time, input->GetSource() ? GetSettingsTime(*input->GetSource()) : input->GetMTime());
  return time;
}

} // namespace lamino
