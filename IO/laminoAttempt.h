#pragma once

#include "laminoError.h"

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
    std::replace(cause.begin(), cause.end(), '\n', ' ');
    Fail("Cannot " + action + " '" + fileName + "': " + cause);
  }
  catch (const std::system_error & error)
  {
    Fail("Cannot " + action + " '" + fileName + "': " + error.code().message() + ".");
  }
}

} // namespace lamino
