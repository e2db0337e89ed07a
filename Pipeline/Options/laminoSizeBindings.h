#pragma once

#include "laminoOptionTable.h"
#include "laminoReconstruction.h"

namespace lamino
{

Binding BindSize(std::optional<itk::Size<3>> & size);

/** Three lengths with commas between them, or with `allowsOne` one for all. A final "mm" holds for all, as in 1,2,3mm.
 */
Binding BindLengths(std::optional<Lengths> & lengths, bool allowsOne);
Binding BindLength(std::optional<double> & length, LengthUnit & unit);

/** Such as 512M or 1.5G, in powers of 1024. It is not recorded. */
Binding BindBytes(std::optional<std::size_t> & bytes);

/** One size, or a width and a height. */
Binding BindPixelSize(std::optional<double> & width, std::optional<double> & height);

} // namespace lamino
