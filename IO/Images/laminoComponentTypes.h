#pragma once

#include "laminoPixelType.h"

#include <itkCommonEnums.h>

namespace lamino
{

/** Types of one size and kind give the same result. Throws for a type that cannot be filtered. */
PixelType ToPixelType(itk::IOComponentEnum component);

itk::IOComponentEnum FindComponent(const PixelType & wanted);

} // namespace lamino
