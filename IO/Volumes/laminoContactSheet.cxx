#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoPreview.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace lamino
{
namespace
{

struct Layout
{
  Layout(const itk::Size<3> & size, const std::vector<std::string> & labels)
    : volume(size)
    , columns(static_cast<std::size_t>(std::ceil(std::sqrt(volume[2]))))
    , bin(DivideRoundingUp(std::max(volume[0], volume[1]) * columns, 3800))
    , tile{ DivideRoundingUp(volume[0], bin), DivideRoundingUp(volume[1], bin) }
    , dot(std::max<std::size_t>(tile[0] / 80, 2))
    , cell{ tile[0], tile[1] + 8 * dot }
  {
    if (labels.size() != volume[2])
      Fail("A contact sheet needs a label for each slice.");
    for (const std::string & label : labels)
      cell[0] = std::max({ cell[0], tile[0] + 2 * dot, (4 * label.size() + 2) * dot });
  }

  void DrawTile(Preview & sheet, std::size_t z, const float * voxels) const
  {
    for (std::size_t y = 0; y < tile[1]; ++y)
      for (std::size_t x = 0; x < tile[0]; ++x)
      {
        const std::size_t height = std::min(bin, volume[1] - y * bin);
        const std::size_t width = std::min(bin, volume[0] - x * bin);
        float sum = 0;
        for (std::size_t row = 0; row < height; ++row)
          for (std::size_t column = 0; column < width; ++column)
            sum += voxels[(y * bin + row) * volume[0] + x * bin + column];
        InCell(sheet, z, x, 8 * dot + y) = sum / static_cast<float>(height * width);
      }
  }

  float & InCell(Preview & sheet, std::size_t z, std::size_t x, std::size_t y) const
  {
    return sheet.At(z % columns * cell[0] + dot + x, z / columns * cell[1] + y);
  }

  itk::Size<3> volume;
  std::size_t columns;
  std::size_t bin;
  std::array<std::size_t, 2> tile;
  /** The pixels per side of a letter's dots. */
  std::size_t dot;
  /** A tile with its label and margin. */
  std::array<std::size_t, 2> cell;
};

} // namespace

std::unique_ptr<Preview> MakeContactSheet(const std::string & fileName,
                                          bool overwrite,
                                          const itk::Size<3> & volume,
                                          const std::vector<std::string> & labels)
{
  const Layout layout(volume, labels);
  const itk::Size<2> size{ { layout.columns * layout.cell[0],
                             DivideRoundingUp(volume[2], layout.columns) * layout.cell[1] } };
  auto sheet = std::make_unique<Preview>(
    fileName, overwrite, size,
    [layout](Preview & preview, std::size_t z, const float * voxels) { layout.DrawTile(preview, z, voxels); });
  for (std::size_t z = 0; z < labels.size(); ++z)
    sheet->Print(labels[z], z % layout.columns * layout.cell[0] + layout.dot,
                 z / layout.columns * layout.cell[1] + 2 * layout.dot, layout.dot);
  return sheet;
}

} // namespace lamino
