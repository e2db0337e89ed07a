#pragma once

#include "laminoPendingOutput.h"

#include <itkSize.h>

#include <vector>

namespace lamino
{

/** A PNG of the three middle slices of a volume, gathered while it streams past: xy at the top left, zy to its right
 * and xz below it. Each voxel is one pixel. */
class Preview
{
public:
  Preview(const std::string & fileName, bool overwrite, const itk::Size<3> & volume);

  void AddSlices(std::size_t first, std::size_t count, const float * voxels);

  /** Writes the picture under its temporary name. */
  void Finish() const;

  void Commit() { m_Output.Commit(); }

private:
  itk::Size<3> m_Volume;
  itk::Size<2> m_Size;
  PendingOutput m_Output;
  /** NaN between the slices. */
  std::vector<float> m_Values;
};

} // namespace lamino
