// Times backprojection through the public filter with data on the device, beside a plain kernel that is launched once
// per view. Each result is checked against float64 at scattered voxels.
#include "laminoBackprojectionImageFilter.h"
#include "laminoKernel.h"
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
  double tilt = 30;
  double roll = 0;
  double voxelSize = 1;
  /** Of the grid about x, in degrees, and the most that a view is shifted by. */
  double lean = 0;
  double jitter = 0;
};

std::vector<Workload> ListWorkloads()
{
  const Image::SizeType stackM{ { 1024, 1024, 1024 } };
  const Image::SizeType volumeM{ { 1024, 1024, 256 } };
  const Image::SizeType stackOdd{ { 1000, 1000, 1000 } };
  const Image::SizeType volumeOdd{ { 1000, 1000, 100 } };
  const Image::SizeType stackXS{ { 256, 256, 256 } };
  const Image::SizeType volumeXS{ { 256, 256, 64 } };
  return { { "tiny", { { 45, 37, 20 } }, { { 41, 39, 17 } } },
           { "XS", stackXS, volumeXS },
           { "XS-roll", stackXS, volumeXS, 30, 0.5 },
           { "XS-lean", stackXS, volumeXS, 30, 0, 1, 3 },
           { "XS-tilt0", stackXS, volumeXS, 0 },
           { "XS-odd", { { 301, 203, 180 } }, { { 301, 301, 75 } }, 61 },
           { "S", { { 512, 512, 512 } }, { { 512, 512, 128 } } },
           { "M", stackM, volumeM },
           { "M-roll", stackM, volumeM, 30, 0.5 },
           { "M-lean", stackM, volumeM, 30, 0, 1, 3 },
           { "M-shifts", stackM, volumeM, 30, 0, 1, 0, 3 },
           { "M-voxel0.5", stackM, volumeM, 30, 0, 0.5 },
           { "M-voxel2", stackM, volumeM, 30, 0, 2 },
           { "M-voxel2-fit", stackM, { { 512, 512, 128 } }, 30, 0, 2 },
           { "M-slice", stackM, { { 1024, 1024, 1 } } },
           { "odd-tilt0", stackOdd, volumeOdd, 0 },
           { "odd-tilt20", stackOdd, volumeOdd, 20 },
           { "odd-tilt61", stackOdd, volumeOdd, 61 },
           { "W", { { 2048, 1024, 2048 } }, { { 2048, 2048, 64 } } } };
}

constexpr const char * BaselineKernel = R"(
float pixel(global const float * view, int2 detector, int u, int v)
{
  return u >= 0 && u < detector.x && v >= 0 && v < detector.y ? view[v * detector.x + u] : 0.0f;
}

kernel void add_view(global const float * views, int2 detector, int view, float4 rowU, float4 rowV, global float * volume, int4 size)
{
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= size.x || y >= size.y)
    return;
  const float u = rowU.x * x + rowU.y * y + rowU.z * z + rowU.w, v = rowV.x * x + rowV.y * y + rowV.z * z + rowV.w;
  const int i = (int)floor(u), j = (int)floor(v);
  views += (size_t)view * detector.x * detector.y;
  volume[((size_t)z * size.y + y) * size.x + x] +=
    mix(mix(pixel(views, detector, i, j), pixel(views, detector, i + 1, j), u - i),
        mix(pixel(views, detector, i, j + 1), pixel(views, detector, i + 1, j + 1), u - i), v - j);
})";

class Benchmark
{
public:
  Benchmark(const Workload & workload, const Image::Pointer & noise)
    : m_Workload(workload)
    , m_Setup(MakeSetup(workload.stack, workload.tilt, workload.roll))
    , m_Noise(noise)
    , m_Grid(MakeVolumeGrid(workload.volume,
                            { workload.voxelSize, workload.voxelSize, workload.voxelSize },
                            {},
                            { Radians(workload.lean), 0, 0 }))
  {
    for (std::size_t view = 0; view < workload.stack[2] && workload.jitter > 0; ++view)
      m_Setup.shifts.push_back({ workload.jitter * std::sin(view * view), workload.jitter * std::cos(view * view) });
    // Any filter's output stays on the device.
    m_Upload->SetInput(noise);
    m_Upload->UpdateOnDevice();
  }

  /** GUPS and the error. */
  std::pair<double, double> TimeFilter() const
  {
    auto clear = VolumeClearImageFilter::New();
    clear->SetInput(m_Grid);
    auto backproject = BackprojectionImageFilter::New();
    backproject->SetInput(clear->GetOutput());
    backproject->SetProjections(m_Upload->GetOutput());
    backproject->SetGeometry(MakeGeometry(m_Setup));
    backproject->InPlaceOn();
    const double speed = Time(3, [&] {
      backproject->Modified();
      backproject->UpdateOnDevice();
    });
    return { speed, Check(backproject->GetOutput()->GetBufferPointer()) };
  }

  std::pair<double, double> TimeBaseline() const
  {
    const auto & size = m_Workload.volume;
    const Buffer views = GetPixelsOnDevice(m_Device, m_Upload->GetOutput(), m_Noise->GetBufferedRegion());
    std::vector<float> result(m_Grid->GetLargestPossibleRegion().GetNumberOfPixels());
    const Buffer volume(m_Device, result.size() * sizeof(float));
    const auto matrices = MakeGeometry(m_Setup)->MakeTrajectory(*m_Noise).MapVoxels(*m_Grid);
    const auto toFloat = [](const std::array<double, 4> & row) {
      cl_float4 floats{};
      std::ranges::copy(row, floats.s);
      return floats;
    };
    Kernel kernel(m_Device, ProgramSource::Text("baseline", BaselineKernel), "add_view");
    const double speed = Time(1, [&] {
      volume.FillWithZeros();
      for (std::size_t view = 0; view < matrices.size(); ++view)
        kernel.RunShaped({ size[0], size[1], size[2] }, { 32, 8, 1 }, views,
                         cl_int2{ { ToInt(m_Workload.stack[0]), ToInt(m_Workload.stack[1]) } }, ToInt(view),
                         toFloat(matrices[view][0]), toFloat(matrices[view][1]), volume,
                         cl_int4{ { ToInt(size[0]), ToInt(size[1]), 0, 0 } });
    });
    Download(volume, result.data(), ByteBox::Whole(volume.GetSize()));
    return { speed, Check(result.data()) };
  }

private:
  /** The best of `runs` after one that warms up. */
  double Time(int runs, const std::function<void()> & run) const
  {
    const double best = TimeBestOf(runs, run);
    return static_cast<double>(m_Grid->GetLargestPossibleRegion().GetNumberOfPixels() * m_Workload.stack[2]) / best *
           1e-9;
  }

  double Check(const float * volume) const
  {
    const auto pixel = [&](long u, long v, std::size_t view) {
      const Image::IndexType index{ { u, v, static_cast<long>(view) } };
      return m_Noise->GetBufferedRegion().IsInside(index) ? m_Noise->GetPixel(index) : 0.0;
    };
    const auto & size = m_Workload.volume;
    std::mt19937 random(1);
    RelativeError error;
    for (int sample = 0; sample < 300; ++sample)
    {
      Image::IndexType index;
      for (unsigned int axis = 0; axis < 3; ++axis)
        index[axis] = static_cast<long>(sample == 0 ? size[axis] - 1 : random() % size[axis]);
      error.Add(volume[(index[2] * size[1] + index[1]) * size[0] + index[0]],
                Backproject(m_Setup, pixel, GetPosition(*m_Grid, index)));
    }
    return error.Get();
  }

  Workload m_Workload;
  Setup m_Setup;
  Image::Pointer m_Noise;
  Image::Pointer m_Grid;
  Device::Pointer m_Device = Device::GetDefault();
  VolumeNormalizeImageFilter::Pointer m_Upload = VolumeNormalizeImageFilter::New();
};

int RunWorkloads(const std::vector<std::string> & names)
{
  const DeviceInfo & device = Device::GetDefault()->GetInfo();
  fmt::print("{}, {} compute units\n{:<14}{:>10}{:>10}{:>10}{:>10}{:>8}\n", device.name, device.computeUnits,
             "workload", "GUPS", "error", "baseline", "error", "ratio");
  bool allRight = true;
  Image::Pointer noise;
  for (const Workload & workload : ListWorkloads())
  {
    const bool isSmall = workload.stack[0] < 512;
    if (names.empty() ? isSmall == device.isGpu : !std::ranges::contains(names, workload.name))
      continue;
    if (!noise || noise->GetBufferedRegion().GetSize() != workload.stack)
      noise = MakeNoise(workload.stack);
    const Benchmark benchmark(workload, noise);
    const auto [speed, error] = benchmark.TimeFilter();
    const auto [baseline, baselineError] = benchmark.TimeBaseline();
    fmt::print("{:<14}{:>10.4g}{:>10.1e}{:>10.4g}{:>10.1e}{:>8.1f}\n", workload.name, speed, error, baseline,
               baselineError, speed / baseline);
    // The baseline's positions are plain floats, which costs it accuracy on wide detectors.
    allRight = allRight && error < 1e-4 && baselineError < 1e-3;
  }
  if (!allRight)
    fmt::print(stderr, "A result is wrong.\n");
  return allRight ? 0 : 1;
}

} // namespace

int main(int argc, char ** argv)
try
{
  std::vector<std::string> known;
  for (const Workload & workload : ListWorkloads())
    known.push_back(workload.name);
  std::vector<std::string> names;
  CLI::App app("Backprojection speed in 10^9 voxel updates per second. LAMINO_DEVICE chooses the device.");
  app.add_option("workloads", names, "By default, all that suit the device")->check(CLI::IsMember(known));
  CLI11_PARSE(app, argc, argv);
  return RunWorkloads(names);
}
catch (const std::exception & error)
{
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
