#pragma once

#include "laminoReference.h"

#include <hdf5.h>

#include <string>

namespace lamino::testing
{

/** Any format that ITK reads, or `/exchange/data` of an .h5 file. */
Image::Pointer ReadVolume(const std::string & fileName);

/** A dataset as test code reads and rewrites it, through HDF5 itself. */
struct Dataset
{
  static Dataset Read(const std::string & fileName, const std::string & name);
  static void Remove(const std::string & fileName, const std::string & name);

  /** Replaces the dataset. `units` becomes an attribute of fixed length unless it is empty. */
  void Write(const std::string & fileName,
             const std::string & name,
             hid_t storedType = H5T_NATIVE_DOUBLE,
             const std::string & units = {}) const;

  std::vector<hsize_t> shape;
  std::vector<double> values;
};

std::array<double, 3> ReadAttribute(const std::string & fileName,
                                    const std::string & dataset,
                                    const std::string & name);

} // namespace lamino::testing
