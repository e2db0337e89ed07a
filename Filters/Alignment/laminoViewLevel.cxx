#include "laminoViewLevel.h"

#include "laminoArithmetic.h"
#include "laminoBinningImageFilter.h"
#include "laminoConvolution.h"
#include "laminoElementwise.h"
#include "laminoMedian.h"
#include "laminoViewBatches.h"

#include <algorithm>
#include <numeric>

namespace lamino
{
namespace
{

ViewLevel Apply(const NeighborhoodOperation & operation, ViewLevel level)
{
  level.pixels = operation.apply(level.pixels, { level.size, level.size, {} });
  return level;
}

/** The layout of a level after binning. It has no pixels yet. */
ViewLevel Coarsen(ViewLevel level, std::size_t factor)
{
  for (std::size_t axis = 0; axis < 2; ++axis)
  {
    const std::size_t block = std::min(factor, level.size[axis]);
    level.first[axis] += level.scale[axis] * static_cast<double>(block - 1) / 2;
    level.scale[axis] *= static_cast<double>(block);
    level.size[axis] /= block;
  }
  level.pixels = {};
  return level;
}

} // namespace

ViewLevel ViewLevel::Load(const Device::Pointer & device,
                          ProjectionImage * views,
                          std::size_t factor,
                          const std::function<void(double)> & progress)
{
  auto binning = BinningImageFilter::New();
  binning->SetDevice(device);
  binning->SetInput(views);
  binning->SetFactor(factor);
  binning->UpdateOutputInformation();
  const auto whole = views->GetLargestPossibleRegion();
  ViewLevel level = Coarsen({ {},
                              { whole.GetSize(0), whole.GetSize(1), whole.GetSize(2) },
                              { static_cast<double>(whole.GetIndex(0)), static_cast<double>(whole.GetIndex(1)) },
                              { 1, 1 },
                              views->GetSpacing()[0] / views->GetSpacing()[1] },
                            factor);
  level.pixels = GatherViews(device, binning->GetOutput(), binning->GetOutput()->GetLargestPossibleRegion(),
                             whole.GetSize(), progress);
  views->SetRequestedRegionToLargestPossibleRegion();
  return level;
}

ViewLevel ViewLevel::Halve() const
{
  ViewLevel half = Coarsen(*this, 2);
  half.pixels = BinViews(pixels, size, { 2, std::min<std::size_t>(2, size[1]) });
  return half;
}

std::vector<ViewLevel> ViewLevel::MakePyramid(std::size_t columns) const
{
  std::vector<ViewLevel> levels{ *this };
  while (levels.back().size[0] / 2 >= columns)
    levels.push_back(levels.back().Smooth(0.8).Halve());
  return levels;
}

ViewLevel ViewLevel::Copy() const
{
  return With(MakeCopy(pixels));
}

ViewLevel ViewLevel::Unshift(const std::vector<Shift> & shifts) const
{
  const Device::Pointer & device = pixels.GetDevice();
  ViewLevel moved = *this;
  for (const cl_int axis : { 0, 1 })
  {
    // Lagrange's weights move smooth views by just the right amount, which Lanczos's do not.
    std::vector<std::array<float, 7>> taps;
    for (const Shift & shift : shifts)
    {
      const double by = std::clamp(shift[axis] / scale[axis], -1e6, 1e6);
      auto & own = taps.emplace_back();
      own[6] = static_cast<float>(std::floor(by) - 2);
      for (int tap = 0; tap < 6; ++tap)
      {
        double weight = 1;
        for (int other = 0; other < 6; ++other)
          weight *= other == tap ? 1 : (by - own[6] - other) / (tap - other);
        own[tap] = static_cast<float>(weight);
      }
    }
    const Buffer result(device, pixels.GetSize());
    Kernel(device, ProgramSource::Library("Motion.cl"), "shift_along")
      .RunShaped({ size[0], size[1], size[2] }, { 64, 4, 1 }, moved.pixels, ToInts(size), axis,
                 UploadTable(device, taps), result);
    moved.pixels = result;
  }
  return moved;
}

std::optional<ViewLevel> ViewLevel::UnshiftAndCrop(const std::vector<Shift> & shifts) const
{
  ViewLevel cropped = *this;
  ByteBox box{ { size[0] * sizeof(float), size[1], size[2] }, {}, { 0, 0, size[2] } };
  for (std::size_t axis = 0; axis < 2; ++axis)
  {
    std::array<double, 2> lost{};
    for (const Shift & shift : shifts)
      lost = { std::max(lost[0], std::round(-shift[axis] / scale[axis])),
               std::max(lost[1], std::round(shift[axis] / scale[axis])) };
    if (lost[0] + lost[1] > 0.75 * static_cast<double>(size[axis]))
      return std::nullopt;
    cropped.first[axis] += lost[0] * scale[axis];
    cropped.size[axis] -= static_cast<std::size_t>(lost[0] + lost[1]);
    box.start[axis] = static_cast<std::size_t>(lost[0]) * (axis == 0 ? sizeof(float) : 1);
    box.size[axis] = cropped.size[axis] * (axis == 0 ? sizeof(float) : 1);
  }
  const Buffer moved = Unshift(shifts).pixels;
  cropped.pixels = Buffer(pixels.GetDevice(), box.GetBytes());
  CopyBox(moved, box, cropped.pixels, box.Packed());
  return cropped;
}

Trajectory ViewLevel::Convert(const Trajectory & original) const
{
  Trajectory own{ {},
                  itk::Size<3>{ { size[0], size[1], size[2] } },
                  { original.pixelSize[0] * scale[0], original.pixelSize[1] * scale[1] },
                  { ToOwnIndex(0, original.center[0]), ToOwnIndex(1, original.center[1]) },
                  {} };
  for (const ViewMatrix & matrix : original.matrices)
    own.matrices.push_back(lamino::Coarsen(
      Rebase(matrix, {}, { first[0] - (scale[0] - 1) / 2, first[1] - (scale[1] - 1) / 2 }), { 1, 1, 1 }, scale));
  return own;
}

ViewLevel ViewLevel::Combine(const std::vector<std::vector<double>> & weights) const
{
  const Device::Pointer & device = pixels.GetDevice();
  const cl_ulong frameSize = size[0] * size[1];
  ViewLevel sums = *this;
  sums.size[2] = weights.size();
  sums.pixels = Buffer(device, weights.size() * frameSize * sizeof(float));
  for (std::size_t slot = 0; slot < weights.size(); ++slot)
    Kernel(device, ProgramSource::Library("Alignment.cl"), "combine")
      .Run({ frameSize }, pixels, frameSize,
           UploadTable(device, std::vector<float>(weights[slot].begin(), weights[slot].end())), ToInt(size[2]),
           sums.pixels, ToInt(slot));
  return sums;
}

void ViewLevel::Subtract(const ViewLevel & frame) const
{
  const cl_ulong frameSize = size[0] * size[1];
  Kernel(pixels.GetDevice(), ProgramSource::Library("Alignment.cl"), "subtract_frame")
    .RunShaped({ frameSize, size[2] }, GetDefaultWorkGroupShape(1), pixels, frameSize, frame.pixels);
}

bool ViewLevel::HasMovingDetail(const std::vector<double> & angles, const std::vector<double> & shares) const
{
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t view = 0; view < angles.size(); ++view)
    if (shares[view] > 0)
      order.emplace_back(std::remainder(angles[view], 2 * Pi), view);
  std::ranges::sort(order);
  const auto views = DownloadTable<float>(pixels);
  const std::size_t frameSize = size[0] * size[1];
  // Steps along the rows, which a flickering beam leaves alone.
  const auto getStep = [&](std::size_t view, std::size_t pixel) {
    return double{ views[view * frameSize + pixel + 1] } - views[view * frameSize + pixel];
  };
  // A pixel's mean and slow drift are those of a cubic in time.
  constexpr std::size_t terms = 4;
  std::array<vnl_vector<double>, terms> basis;
  for (std::size_t term = 0; term < terms; ++term)
  {
    basis[term].set_size(order.size());
    for (std::size_t index = 0; index < order.size(); ++index)
      basis[term][index] =
        std::pow(2 * static_cast<double>(order[index].second) / static_cast<double>(angles.size()) - 1, term);
    for (std::size_t lower = 0; lower < term; ++lower)
      basis[term] -= dot_product(basis[term], basis[lower]) * basis[lower];
    basis[term].normalize();
  }
  double sum = 0;
  double squares = 0;
  vnl_vector<double> course(order.size());
  // A few thousand pixels tell as much as all.
  for (std::size_t pixel = 0; pixel + 1 < frameSize; pixel += frameSize / 4096 * 2 + 1)
  {
    for (std::size_t index = 0; index < order.size(); ++index)
      course[index] = getStep(order[index].second, pixel);
    for (const auto & term : basis)
      course -= dot_product(course, term) * term;
    for (std::size_t index = 1; index < order.size(); ++index)
    {
      sum += course[index] * course[index - 1];
      squares += std::pow(course[index] * course[index - 1], 2);
    }
  }
  // A sample that stays as it is differs from its mean only by rounding.
  return sum > 6 * std::sqrt(squares) && sum > 1e-12 * static_cast<double>(views.size());
}

ViewLevel ViewLevel::RemoveStripes(std::size_t width) const
{
  return Apply(MakeMedian(PixelType::Of<float>(), PixelType::Of<float>(), { width, 0, 0 }), *this);
}

void ViewLevel::SubtractStripes(const ViewLevel & ofViews, const std::vector<double> & weights) const
{
  const ViewLevel stripes = ofViews.Combine({ weights });
  stripes.Subtract(stripes.RemoveStripes(static_cast<std::size_t>(std::ceil(4 / scale[0]))));
  Subtract(stripes);
}

ViewLevel ViewLevel::BandPass(double sigma) const
{
  ViewLevel band = Smooth(sigma);
  ForEachElement("axpby", band.pixels, 1.0F, band.pixels, -1.0F, Smooth(4 * sigma).pixels);
  return band;
}

ViewLevel ViewLevel::Smooth(double sigma) const
{
  const long radius = std::lround(3 * sigma);
  SeparableKernel gaussian;
  gaussian.taps[0].clear();
  for (long offset = -radius; offset <= radius; ++offset)
    gaussian.taps[0].push_back(std::exp(-std::pow(static_cast<double>(offset) / sigma, 2) / 2));
  const double sum = std::accumulate(gaussian.taps[0].begin(), gaussian.taps[0].end(), 0.0);
  for (double & tap : gaussian.taps[0])
    tap /= sum;
  gaussian.taps[1] = gaussian.taps[0];
  return Apply(MakeConvolution(PixelType::Of<float>(), PixelType::Of<float>(), gaussian), *this);
}

} // namespace lamino
