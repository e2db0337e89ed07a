#pragma once

#include "laminoError.h"
#include "laminoText.h"

#include <itkMacro.h>

#include <algorithm>
#include <system_error>

namespace lamino
{

/** Runs `step`, and restates its failure on one line as "Cannot ACTION 'FILE': cause". */
template <typename TStep>
auto Attempt(const std::string & action, const std::string & fileName, const TStep & step)
{
  try
  {
    return step();
  }
  catch (const itk::ExceptionObject & error)
  {
    std::string cause = error.GetDescription();
    std::ranges::replace(cause, '\n', ' ');
    throw FileError("Cannot " + action + " '" + Abridge(fileName) + "': " + cause);
  }
  catch (const std::system_error & error)
  {
    throw FileError("Cannot " + action + " '" + fileName + "': " + error.code().message() + ".", error.code().value());
  }
}

} // namespace lamino
