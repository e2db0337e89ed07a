#include "laminoWorkShares.h"

#include "laminoArithmetic.h"
#include "laminoBackprojector.h"
#include "laminoParallel.h"
#include "laminoStopwatch.h"

#include <atomic>
#include <numeric>

namespace lamino
{
namespace
{

constexpr std::size_t Depth = 64;

/** Another thread has failed. */
struct Stopped
{};

/** The best seconds for as many views as slices. */
double TimeBackprojection(const Device::Pointer & device, std::size_t width)
{
  const itk::ImageRegion<3> region(itk::Size<3>{ { width, width, Depth } });
  std::vector<ViewMatrix> matrices;
  for (std::size_t view = 0; view < Depth; ++view)
  {
    const double cosine = std::cos(2 * Pi * static_cast<double>(view) / Depth);
    const double sine = std::sin(2 * Pi * static_cast<double>(view) / Depth);
    const double middle = static_cast<double>(width) / 2;
    // Nearly all voxels fall on the detector, at a tilt of 30 degrees.
    matrices.push_back({ { { cosine, sine, 0, middle * (1 - cosine - sine) },
                           { -sine / 2, cosine / 2, 0.866, middle * (1 + (sine - cosine) / 2) - 0.433 * Depth },
                           { 0, 0, 0, 1 } } });
  }
  Backprojector backprojector(device, matrices, region, { region });
  const Buffer views(device, region.GetNumberOfPixels() * sizeof(float));
  const Buffer volume(device, views.GetSize());
  views.FillWithZeros();
  volume.FillWithZeros();
  double best = HUGE_VAL;
  for (int run = 0; run < 3; ++run)
  {
    const Stopwatch watch;
    backprojector.Add(views, region, volume, [](double /*fraction*/) {});
    volume.Wait();
    best = std::min(best, watch.GetSeconds());
  }
  return best;
}

} // namespace

double MeasureSpeed(const Device::Pointer & device)
{
  // It grows until the launch no longer matters, as far as memory allows.
  for (std::size_t width = 32;; width *= 2)
  {
    const double seconds = TimeBackprojection(device, width);
    const std::size_t nextBytes = 4 * width * width * Depth * sizeof(float);
    if (seconds > 0.005 || 4 * nextBytes > device->GetInfo().maxAllocation)
      return static_cast<double>(width * width * Depth * Depth) / seconds;
  }
}

std::vector<std::size_t> ShareSlices(std::size_t slices, std::vector<double> speeds)
{
  // Coarse steps give the same slabs, and so the same programs, from run to run.
  const double best = std::ranges::max(speeds);
  for (double & speed : speeds)
    speed = speed < best / 10 ? 0 : std::exp2(std::round(4 * std::log2(speed / best)) / 4);
  std::partial_sum(speeds.begin(), speeds.end(), speeds.begin());
  std::vector<std::size_t> counts;
  counts.reserve(speeds.size());
  for (const double sum : speeds)
    counts.push_back(std::lround(static_cast<double>(slices) * sum / speeds.back()));
  std::adjacent_difference(counts.begin(), counts.end(), counts.begin());
  return counts;
}

void RunShares(const std::vector<std::vector<std::size_t>> & shares,
               const std::function<void(std::size_t, const ProgressCallback &)> & work,
               const ProgressCallback & progress)
{
  std::vector<std::atomic<double>> fractions(shares.size());
  std::atomic<bool> stops{ false };
  const auto run = [&](std::size_t index) {
    try
    {
      work(index, [&](double fraction) {
        if (stops)
          throw Stopped();
        fractions[index] = std::max<double>(fractions[index], fraction);
      });
    }
    catch (const Stopped &)
    {}
    catch (...)
    {
      stops = true;
      throw;
    }
  };
  std::vector<std::future<void>> threads;
  threads.reserve(shares.size());
  try
  {
    for (std::size_t index = 0; index < shares.size(); ++index)
      threads.push_back(StartThread([&run, index] { run(index); }));
    for (auto & thread : threads)
      while (thread.wait_for(std::chrono::milliseconds(25)) != std::future_status::ready)
      {
        double done = 0;
        double total = 0;
        for (std::size_t index = 0; index < shares.size(); ++index)
        {
          done += fractions[index] * static_cast<double>(shares[index].size());
          total += static_cast<double>(shares[index].size());
        }
        progress(std::min(done / std::max(total, 1.0), 1.0));
      }
  }
  catch (...)
  {
    stops = true;
    throw;
  }
  for (auto & thread : threads)
    thread.get();
}

} // namespace lamino
