#include "laminoSimulation.h"

#include "laminoArithmetic.h"
#include "laminoDataExchangeScan.h"
#include "laminoError.h"
#include "laminoPendingOutput.h"
#include "laminoPhantomProjectionSource.h"

#include <fmt/core.h>

#include <random>

namespace lamino
{
namespace
{

constexpr std::size_t ReferenceFrames = 16;

/** Turns line integrals into counts. */
class Detector
{
public:
  Detector(std::size_t pixels, double photons)
    : m_IsNoisy(photons > 0)
    , m_Dark(pixels)
    , m_Beam(pixels)
  {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> variation(0.9, 1.1);
    for (std::size_t pixel = 0; pixel < pixels; ++pixel)
    {
      m_Dark[pixel] = static_cast<std::uint32_t>(100 * variation(random));
      m_Beam[pixel] = std::ceil((m_IsNoisy ? photons : 50000) * variation(random));
    }
  }

  /** Frame `index` of the scan. Its noise depends on nothing but that index. */
  void Expose(const float * lineIntegrals, std::size_t index, std::uint32_t * counts) const
  {
    std::mt19937 random(index);
    for (std::size_t pixel = 0; pixel < m_Beam.size(); ++pixel)
    {
      const double mean = m_Beam[pixel] * std::exp(-lineIntegrals[pixel]);
      counts[pixel] = m_Dark[pixel] + (m_IsNoisy && mean > 0 ? std::poisson_distribution<std::uint32_t>(mean)(random)
                                                             : std::lround(mean));
    }
  }

private:
  bool m_IsNoisy;
  std::vector<std::uint32_t> m_Dark;
  std::vector<double> m_Beam;
};

void Verify(const Simulation & simulation)
{
  constexpr double maxPhotons = 1e9;
  if (const std::string extension = GetExtension(simulation.fileName); extension != ".h5" && extension != ".hdf5")
    Fail(fmt::format("The scan '{}' must end in .h5.", simulation.fileName));
  if (!(simulation.photons >= 0 && simulation.photons <= maxPhotons))
    Fail(fmt::format("The number of photons is {}, but must be from 0 to {}.", simulation.photons, maxPhotons));
}

} // namespace

void Simulate(const Simulation & simulation, const ProgressCallback & progress)
{
  Verify(simulation);
  auto source = PhantomProjectionSource::New();
  source->SetGeometry(simulation.geometry);
  source->SetPhantom(simulation.phantom);
  source->SetDetectorSize(simulation.detectorSize);
  source->UpdateOutputInformation();
  const std::size_t width = simulation.detectorSize[0];
  const std::size_t height = simulation.detectorSize[1];
  const std::size_t views = simulation.geometry->GetAngles().size();
  const std::size_t pixels = width * height;

  // This leaves room for the gain and the noise.
  const bool fits16Bits = simulation.photons <= 55000;
  PendingOutput output(simulation.fileName, simulation.overwrite,
                       static_cast<double>(pixels) * static_cast<double>(views + 2 * ReferenceFrames) *
                         (fits16Bits ? 2 : 4));
  {
    const auto file = HDF5Object::CreateFile(output.GetPath(), output.GetName());
    const auto create = [&](const char * name, std::size_t frames) {
      return file.CreateDataset(name, fits16Bits ? typeid(std::uint16_t) : typeid(std::uint32_t),
                                { frames, height, width });
    };
    const Detector detector(pixels, simulation.photons);
    std::size_t exposures = 0;
    // `stride` is 0 when all frames see the same.
    const auto record = [&](const HDF5Object & dataset, std::size_t first, std::size_t frames,
                            const float * lineIntegrals, std::size_t stride) {
      std::vector<std::uint32_t> counts(frames * pixels);
      source->GetMultiThreader()->ParallelizeArray(
        0, frames,
        [&](std::size_t frame) {
          detector.Expose(lineIntegrals + frame * stride, exposures + frame, &counts[frame * pixels]);
        },
        nullptr);
      exposures += frames;
      dataset.Write(typeid(std::uint32_t), { first, 0, 0 }, { frames, height, width }, counts.data());
    };
    record(create(exchange::Flats, ReferenceFrames), 0, ReferenceFrames, std::vector<float>(pixels, 0).data(), 0);
    record(create(exchange::Darks, ReferenceFrames), 0, ReferenceFrames, std::vector<float>(pixels, HUGE_VALF).data(),
           0);

    const auto data = create(exchange::Data, views);
    constexpr std::size_t viewsPerBatch = 32;
    for (std::size_t first = 0; first < views; first += viewsPerBatch)
    {
      const std::size_t count = std::min(viewsPerBatch, views - first);
      source->GetOutput()->SetRequestedRegion({ { { 0, 0, static_cast<long>(first) } }, { { width, height, count } } });
      source->Update();
      record(data, first, count, source->GetOutput()->GetBufferPointer(), pixels);
      if (progress)
        progress(static_cast<double>(first + count) / static_cast<double>(views));
    }

    std::vector<double> degrees = simulation.geometry->GetAngles();
    std::transform(degrees.begin(), degrees.end(), degrees.begin(), Degrees);
    const auto angles = file.CreateDataset(exchange::Angles, typeid(double), { views });
    angles.Write(typeid(double), { 0 }, { views }, degrees.data());
    angles.SetAttribute("units", "degrees");
    file.Flush();
  }
  output.Commit();
}

} // namespace lamino
