// Options that state sizes. Bad text throws CLI11's error.
#pragma once

#include "laminoReconstructionPlan.h"

namespace lamino::app
{

/** That of --size. */
itk::Size<3> ParseSize(const std::string & text);

/** One length, or three with commas between them. A final "mm" holds for all, as in 1,2,3mm. */
Lengths ParseLengths(const std::string & option, const std::string & text, bool allowOne);

/** Such as 512M or 1.5G, in powers of 1024. */
std::size_t ParseBytes(const std::string & option, const std::string & text);

} // namespace lamino::app
