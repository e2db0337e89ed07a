#pragma once

#include "laminoPixelType.h"

#include <itkCommonEnums.h>

namespace lamino
{

/** Types of one size and kind give the same result. Throws for a type that cannot be filtered. */
PixelType ToPixelType(itk::IOComponentEnum component);

itk::IOComponentEnum FindComponent(std::size_t bytes, bool isFloat, bool isSigned);

} // namespace lamino
