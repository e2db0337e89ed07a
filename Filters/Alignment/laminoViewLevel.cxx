#include "laminoViewLevel.h"

#include "laminoArithmetic.h"
#include "laminoBinningImageFilter.h"
#include "laminoConvolution.h"
#include "laminoMedian.h"
#include "laminoViewBatches.h"

#include <algorithm>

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
  std::sort(order.begin(), order.end());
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

ViewLevel ViewLevel::Smooth(double sigma) const
{
  const long radius = std::lround(3 * sigma);
  SeparableKernel gaussian;
  gaussian.taps[0].clear();
  for (long offset = -radius; offset <= radius; ++offset)
    gaussian.taps[0].push_back(std::exp(-std::pow(static_cast<double>(offset) / sigma, 2) / 2) / sigma /
                               std::sqrt(2 * Pi));
  gaussian.taps[1] = gaussian.taps[0];
  return Apply(MakeConvolution(PixelType::Of<float>(), PixelType::Of<float>(), gaussian), *this);
}

} // namespace lamino
