#pragma once

#include "laminoMosaic.h"
#include "laminoOptionTable.h"

namespace lamino
{

OptionTable ListOptions(MosaicOptions & options);

} // namespace lamino
