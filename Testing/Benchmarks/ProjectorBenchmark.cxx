// Times forward projection, cone and 2D backprojection and the solvers, through the public filters with data on the
// device. Each result is checked: a projector against float64 or an analytic Gaussian, and a solver by its falling
// residual.
#include "laminoArithmetic.h"
#include "laminoBackprojectionImageFilter.h"
#include "laminoForwardProjectionImageFilter.h"
#include "laminoIterativeReconstructionImageFilter.h"
#include "laminoParallel.h"
#include "laminoTestImages.h"
#include "laminoTiming.h"
#include "laminoVolumeClearImageFilter.h"
#include "laminoVolumeGrid.h"
#include "laminoVolumeNormalizeImageFilter.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <random>

namespace
{

using namespace lamino;
using namespace lamino::testing;

struct Workload
{
  std::string name;
  Image::SizeType stack;
  Image::SizeType volume;
  double tilt;
  /** The source is four widths from the axis, and the detector passes through that. */
  bool isCone;
  bool solves;
  double roll = 0;
};

std::vector<Workload> ListWorkloads()
{
  const Image::SizeType stackM{ { 1024, 1024, 1024 } };
  const Image::SizeType volumeM{ { 1024, 1024, 256 } };
  return { { "tiny", { { 64, 64, 20 } }, { { 64, 64, 40 } }, 30, true, true },
           { "XS", { { 256, 256, 256 } }, { { 256, 256, 64 } }, 30, false, true },
           { "XS-cone", { { 256, 256, 256 } }, { { 256, 256, 64 } }, 30, true, true },
           { "2D", { { 2048, 1, 2048 } }, { { 2048, 2048, 1 } }, 0, false, false },
           { "2D-fan", { { 2048, 1, 2048 } }, { { 2048, 2048, 1 } }, 0, true, false },
           { "M", stackM, volumeM, 30, false, true },
           { "M-roll", stackM, volumeM, 30, false, true, 0.5 },
           { "M-cone", stackM, volumeM, 30, true, true },
           { "W", { { 2048, 1024, 2048 } }, { { 2048, 2048, 64 } }, 30, false, false },
           { "odd-tilt55", { { 900, 700, 600 } }, { { 900, 900, 150 } }, 55, false, true } };
}

class Benchmark
{
public:
  explicit Benchmark(const Workload & workload)
    : m_Workload(workload)
    , m_Setup(MakeSetup(workload.stack, workload.tilt, workload.roll))
    , m_Volume(MakeVolumeGrid(workload.volume))
    , m_Sigma(static_cast<double>(workload.volume[workload.volume[2] > 1 ? 2 : 0]) / 10)
  {
    m_Setup.sourceToAxis = m_Setup.sourceToDetector = workload.isCone ? 4 * static_cast<double>(workload.stack[0]) : 0;
    m_Volume->SetRegions(workload.volume);
    m_Volume->Allocate();
    const auto getBell = [&](std::size_t index, unsigned int axis) {
      return std::exp(
        -std::pow((static_cast<double>(index) + m_Volume->GetOrigin()[axis] - m_Middle[axis]) / m_Sigma, 2) / 2);
    };
    std::vector<double> alongX(workload.volume[0]);
    for (std::size_t x = 0; x < alongX.size(); ++x)
      alongX[x] = getBell(x, 0);
    ParallelFor(workload.volume[1] * workload.volume[2], [&](std::size_t row) {
      const double factor = getBell(row % workload.volume[1], 1) * getBell(row / workload.volume[1], 2);
      // The floor keeps out denormal numbers, which are slow on CPUs.
      std::transform(alongX.begin(), alongX.end(), m_Volume->GetBufferPointer() + row * alongX.size(),
                     [&](double bell) { return std::max(factor * bell, 1e-9); });
    });
    m_Upload->SetInput(m_Volume);
    m_Forward->SetInput(m_Upload->GetOutput());
    m_Forward->SetGeometry(MakeGeometry(m_Setup));
    m_Forward->SetDetectorSize({ { workload.stack[0], workload.stack[1] } });
  }

  void Run() const
  {
    const double forward = TimeBestOf(2, [&] {
      m_Forward->Modified();
      m_Forward->UpdateOnDevice();
    });
    auto clear = VolumeClearImageFilter::New();
    clear->SetInput(m_Volume);
    auto back = BackprojectionImageFilter::New();
    back->SetInput(clear->GetOutput());
    back->SetProjections(m_Forward->GetOutput());
    back->SetGeometry(m_Forward->GetGeometry());
    back->InPlaceOn();
    const double backward = TimeBestOf(2, [&] {
      back->Modified();
      back->UpdateOnDevice();
    });
    const auto updates =
      static_cast<double>(m_Volume->GetBufferedRegion().GetNumberOfPixels() * m_Workload.stack[2]) * 1e-9;
    fmt::print("{:<11} forward {:.4g} ms, {:.4g} GUPS; back {:.4g} ms, {:.4g} GUPS", m_Workload.name, forward * 1e3,
               updates / forward, backward * 1e3, updates / backward);
    for (const auto & [name, algorithm] : GetAlgorithmsByName())
      if (m_Workload.solves)
        fmt::print("; {} {:.3g} s", name, TimeIteration(algorithm));
    fmt::print("\n");
    std::fflush(stdout);
    Check(*back->GetOutput());
  }

private:
  /** The second iteration, which is past all set-up. */
  double TimeIteration(Algorithm algorithm) const
  {
    auto solve = IterativeReconstructionImageFilter::New();
    solve->SetInput(m_Forward->GetOutput());
    solve->SetGeometry(m_Forward->GetGeometry());
    solve->SetVolumeGrid(m_Volume);
    solve->SetPadding(0);
    SolverOptions options;
    options.algorithm = algorithm;
    options.iterations = 2;
    solve->SetOptions(options);
    std::vector<std::pair<std::chrono::steady_clock::time_point, double>> steps;
    solve->AddObserver(itk::IterationEvent(), [&](const itk::EventObject &) {
      solve->GetDevice()->Finish();
      steps.emplace_back(std::chrono::steady_clock::now(), solve->GetResidual());
    });
    solve->UpdateOnDevice();
    if (!(steps.at(1).second < steps[0].second))
      throw std::runtime_error("The residual does not fall.");
    return std::chrono::duration<double>(steps[1].first - steps[0].first).count();
  }

  void Check(const Image & backprojected) const
  {
    m_Forward->UpdateLargestPossibleRegion();
    const Image & views = *m_Forward->GetOutput();
    const auto pixel = [&](long u, long v, std::size_t view) {
      const Image::IndexType index{ { u, v, static_cast<long>(view) } };
      return views.GetBufferedRegion().IsInside(index) ? views.GetPixel(index) : 0.0;
    };
    std::mt19937 random(1);
    RelativeError forward;
    RelativeError back;
    for (int sample = 0; sample < 200; ++sample)
    {
      const std::size_t view = random() % m_Workload.stack[2];
      const auto shadow = Project(m_Setup, m_Setup.angles[view], m_Middle);
      const long u = std::lround(shadow[0]) + static_cast<long>(random() % 9) - 4;
      const long v = std::lround(shadow[1]);
      const double squaredDistance =
        GetSquaredDistance(m_Setup, m_Setup.angles[view], m_Middle, static_cast<double>(u), static_cast<double>(v));
      forward.Add(pixel(u, v, view), m_Sigma * std::sqrt(2 * Pi) * std::exp(-squaredDistance / 2 / m_Sigma / m_Sigma));
      Image::IndexType index;
      for (unsigned int axis = 0; axis < 3; ++axis)
        index[axis] = static_cast<long>(random() % m_Workload.volume[axis]);
      back.Add(backprojected.GetBufferPointer()[m_Volume->ComputeOffset(index)],
               Backproject(m_Setup, pixel, GetPosition(*m_Volume, index)));
    }
    if (!(forward.Get() < 0.02 && back.Get() < 1e-4))
      throw std::runtime_error(fmt::format("The errors are {} forward and {} back.", forward.Get(), back.Get()));
  }

  Workload m_Workload;
  Setup m_Setup;
  Image::Pointer m_Volume;
  double m_Sigma;
  Point m_Middle{ static_cast<double>(m_Workload.volume[0]) / 8, 3, 0 };
  VolumeNormalizeImageFilter::Pointer m_Upload = VolumeNormalizeImageFilter::New();
  ForwardProjectionImageFilter::Pointer m_Forward = ForwardProjectionImageFilter::New();
};

} // namespace

int main(int argc, char ** argv)
try
{
  std::map<std::string, Workload> known;
  for (const Workload & workload : ListWorkloads())
    known.emplace(workload.name, workload);
  std::vector<std::string> names;
  bool skipsSolvers = false;
  CLI::App app("The speed of the projectors, and of one iteration of each solver.");
  app.add_option("workloads", names)->check(CLI::IsMember(known))->required();
  app.add_flag("--no-solvers", skipsSolvers);
  CLI11_PARSE(app, argc, argv);
  fmt::print("{}\n", Device::GetDefault()->GetInfo().name);
  for (const std::string & name : names)
  {
    known.at(name).solves &= !skipsSolvers;
    Benchmark(known.at(name)).Run();
  }
  return 0;
}
catch (const std::exception & error)
{
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
