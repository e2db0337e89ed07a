// Where the values of an HDF5 dataset lie. HDF5 itself reads fill values wherever they are missing.
#pragma once

#include "laminoHDF5.h"

namespace lamino
{

struct HDF5Box
{
  HDF5Object::Index start;
  HDF5Object::Index count;
};

/** One mapping of a virtual dataset. */
struct VirtualPart
{
  HDF5Object source;
  /** The bounds of the values, in the virtual dataset and in the source. */
  HDF5Box target;
  HDF5Box origin;
  /** The values fill both boxes if they are as many as those hold. */
  std::uint64_t values;
};

/** Empty for a dataset that is not virtual. Throws if a source is missing or too small. */
std::vector<VirtualPart> GetVirtualParts(const HDF5Object & dataset, std::size_t depth = 0);

/** Appends every file that a dataset's values lie in, or that leads to them. */
void AddFilesOf(const HDF5Object & dataset, std::vector<std::filesystem::path> & files, std::size_t depth = 0);

/** Empty for a dataset that is not chunked. */
HDF5Object::Index GetChunkShape(const HDF5Object & dataset);

/** The bytes in the file of the chunk that starts at `start`, or 0 if it was never written. */
std::size_t GetChunkBytes(const HDF5Object & dataset, const HDF5Object::Index & start);

/** The ids of a dataset's filters, in the order of writing. Throws, with the package, for one without a plugin. */
std::vector<int> GetFilters(const HDF5Object & dataset);

/** Throws unless all of `box` was written and can be decoded. A virtual dataset is checked as a whole. */
void VerifyWritten(const HDF5Object & dataset, const HDF5Box & box, std::size_t depth = 0);

/** All values of a dataset, after that check. Throws past 2^24 of them. */
std::vector<double> ReadNumbers(const HDF5Object & dataset);

/** Saturates instead of wrapping round. */
std::uint64_t CountValues(const HDF5Object::Index & shape);

} // namespace lamino
