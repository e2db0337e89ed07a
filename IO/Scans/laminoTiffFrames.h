#pragma once

#include "laminoFrameReader.h"

namespace lamino
{

/** All pages of the files, in order, decoded on all cores. Throws for several channels or stacks, and for a page that
 * is cut off, in colour, or of another size or type than most. `name` stands for the files in messages. */
FrameReader::Pointer OpenTiffFrames(const std::vector<std::filesystem::path> & files, const std::string & name);

} // namespace lamino
