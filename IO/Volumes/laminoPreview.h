#pragma once

#include "laminoPendingOutput.h"

#include <itkSize.h>

#include <functional>
#include <vector>

namespace lamino
{

/** A grey PNG of a volume, gathered while that streams past. Its scale leaves out the extreme thousandths of its
 * values. NaN and infinity are white, and minus infinity is black. */
class Preview
{
public:
  using Drawing = std::function<void(Preview & preview, std::size_t z, const float * voxels)>;

  /** Checks the name, the size and the place. All pixels start as NaN, and `draw` adds each slice to them. */
  Preview(const std::string & fileName, bool overwrite, const itk::Size<2> & size, Drawing draw);

  /** Several threads may add different slices. */
  void AddSlice(std::size_t z, const float * voxels) { m_Draw(*this, z, voxels); }

  float & At(std::size_t x, std::size_t y) { return m_Values[y * m_Size[0] + x]; }

  /** A number, du or dv in black. Each letter takes 4 x 5 dots of `dot` pixels per side. */
  void Print(const std::string & text, std::size_t left, std::size_t top, std::size_t dot);

  /** Writes it under its temporary name. */
  void Finish() const;

  void Commit() { m_Output.Commit(); }

private:
  itk::Size<2> m_Size;
  PendingOutput m_Output;
  std::vector<float> m_Values;
  Drawing m_Draw;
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

/** An empty plot, and the same with du above dv against the views' angles in degrees. */
std::unique_ptr<Preview> MakeShiftPlot(const std::string & fileName, bool overwrite);
void PlotShifts(Preview & plot, const std::vector<double> & degrees, const std::vector<std::array<double, 2>> & shifts);

} // namespace lamino
