#pragma once

#include "laminoPicture.h"

#include <memory>

namespace lamino
{

/** A picture of a volume, gathered while that streams past. */
class Preview : public Picture
{
public:
  using Picture::Picture;
  virtual ~Preview() = default;

  /** Several threads may add different slices. */
  virtual void AddSlice(std::size_t z, const float * voxels) = 0;
};

/** The three middle slices: xy at the top left, zy to its right and xz below it. Each voxel is one pixel. */
std::unique_ptr<Preview> MakeOrthogonalPreview(const std::string & fileName,
                                               bool overwrite,
                                               const itk::Size<3> & volume);

/** Every slice as a tile under its label, which is a number. Tiles are binned until the sheet fits 4,096 pixels. */
std::unique_ptr<Preview> MakeContactSheet(const std::string & fileName,
                                          bool overwrite,
                                          const itk::Size<3> & volume,
                                          const std::vector<std::string> & labels);

} // namespace lamino
