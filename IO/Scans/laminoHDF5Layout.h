// Finds the parts of a scan in an HDF5 file. All are looked for around the dataset of frames, which serves Data
// Exchange, NXtomo and their relatives alike.
#pragma once

#include "laminoHDF5.h"

namespace lamino
{

/** The path of the frames. Throws unless there is just one candidate. */
std::string FindFrames(const HDF5Object & file);

/** The first of `names` in the group of `data`, or else in a group above it, within its entry. Empty without any. */
std::string FindNear(const HDF5Object & file,
                     const std::filesystem::path & data,
                     const std::vector<const char *> & names);

/** The path of the image keys that go with `data`, or empty. */
std::string FindKeys(const HDF5Object & file, const std::filesystem::path & data);

} // namespace lamino
