#include "laminoThumbnails.h"

#include "laminoBinningImageFilter.h"
#include "laminoViewBatches.h"

namespace lamino
{

Thumbnails Thumbnails::Load(const Device::Pointer & device,
                            ProjectionImage * views,
                            const std::vector<ViewMatrix> & all,
                            std::size_t step,
                            std::size_t perBatch,
                            const std::function<std::set<std::size_t>()> & findBlankViews)
{
  constexpr std::size_t maxSide = 160;
  const auto stack = views->GetLargestPossibleRegion();
  const std::size_t columns = DivideRoundingUp(stack.GetSize(0), maxSide);
  const std::size_t rows = std::clamp(columns, DivideRoundingUp(stack.GetSize(1), 2 * maxSide), stack.GetSize(1));
  Thumbnails thumbnails{ {},
                         { stack.GetSize(0) / columns, stack.GetSize(1) / rows, 0 },
                         { static_cast<double>(columns), static_cast<double>(rows) },
                         {} };

  std::vector<float> pixels;
  perBatch = step > 1 ? 1 : perBatch;
  for (std::size_t first = 0; first < all.size(); first += perBatch * step)
  {
    auto batch = stack;
    batch.SetIndex(2, stack.GetIndex(2) + static_cast<long>(first));
    batch.SetSize(2, std::min(perBatch, all.size() - first));
    views->SetRequestedRegion(batch);
    UpdateLeavingOnDevice(views);
    const auto binned =
      DownloadTable<float>(BinViews(GetPixelsOnDevice(device, views, batch),
                                    { batch.GetSize(0), batch.GetSize(1), batch.GetSize(2) }, { columns, rows }));
    pixels.reserve(binned.size() / batch.GetSize(2) * DivideRoundingUp(all.size(), step));
    pixels.insert(pixels.end(), binned.begin(), binned.end());
  }
  views->SetRequestedRegionToLargestPossibleRegion();
  std::replace_if(pixels.begin(), pixels.end(), [](float pixel) { return !std::isfinite(pixel); }, 0.0F);

  const auto blank = findBlankViews ? findBlankViews() : std::set<std::size_t>();
  const auto corner = GetCorners(stack)[0];
  const auto frameSize = static_cast<std::ptrdiff_t>(thumbnails.size[0] * thumbnails.size[1]);
  auto frame = pixels.begin();
  for (std::size_t view = 0; view < all.size(); view += step, frame += frameSize)
    if (!blank.contains(view))
    {
      thumbnails.pixels.insert(thumbnails.pixels.end(), frame, frame + frameSize);
      thumbnails.matrices.push_back(
        Coarsen(Rebase(all[view], {}, { corner[0], corner[1] }), { 1, 1, 1 }, thumbnails.block));
    }
  thumbnails.size[2] = thumbnails.matrices.size();
  return thumbnails;
}

Thumbnails Thumbnails::Halve() const
{
  const std::size_t rows = std::min<std::size_t>(size[1], 2);
  Thumbnails half{
    {}, { size[0] / 2, size[1] / rows, size[2] }, { block[0] * 2, block[1] * static_cast<double>(rows) }, {}
  };
  half.pixels.resize(half.size[0] * half.size[1] * half.size[2]);
  for (std::size_t view = 0; view < size[2]; ++view)
  {
    half.matrices.push_back(Coarsen(matrices[view], { 1, 1, 1 }, { 2, static_cast<double>(rows) }));
    for (std::size_t row = 0; row < half.size[1]; ++row)
    {
      const float * upper = GetRow(rows * row, view);
      const float * lower = GetRow(rows * row + rows - 1, view);
      float * mean = half.GetRow(row, view);
      for (std::size_t column = 0; column < half.size[0]; ++column)
        mean[column] = (upper[2 * column] + upper[2 * column + 1] + lower[2 * column] + lower[2 * column + 1]) / 4;
    }
  }
  return half;
}

double Thumbnails::GetPixelLength() const
{
  const ViewMatrix & matrix = matrices.front();
  const auto columns = CenterOnOrigin(matrix)[0];
  return matrix[2][3] / std::hypot(columns[0], columns[1], columns[2]);
}

} // namespace lamino
