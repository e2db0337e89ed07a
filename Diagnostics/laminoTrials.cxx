#include "laminoTrials.h"

#include "laminoArithmetic.h"
#include "laminoBackprojectionImageFilter.h"
#include "laminoBinningImageFilter.h"
#include "laminoFlatFieldCorrectionImageFilter.h"
#include "laminoForwardProjectionImageFilter.h"
#include "laminoIterativeReconstructionImageFilter.h"
#include "laminoMedianImageFilter.h"
#include "laminoPaganinImageFilter.h"
#include "laminoParallel.h"
#include "laminoRampImageFilter.h"
#include "laminoRingRemovalImageFilter.h"
#include "laminoSeparableConvolutionImageFilter.h"
#include "laminoStatistics.h"
#include "laminoVolumeClearImageFilter.h"
#include "laminoVolumeGrid.h"
#include "laminoVolumeNormalizeImageFilter.h"
#include "laminoZingerRemovalImageFilter.h"

#include <random>

namespace lamino
{
namespace
{

using Image = Trial::Image;
using Index = itk::Index<3>;
using Formula = std::function<double(const Index &)>;

/** From 0 to 1, and the same for the same pixel. */
double Noise(const Index & at)
{
  std::uint64_t bits = (at[0] * 0x9E3779B97F4A7C15U) ^ (at[1] * 0xC2B2AE3D27D4EB4FU) ^ (at[2] * 0x165667B19E3779F9U);
  bits = (bits ^ bits >> 31U) * 0xD6E8FEB86659FD93U;
  return static_cast<double>(bits >> 40U) * 0x1p-24;
}

/** Gives an image that stays on the device. */
Image * Provide(Trial & trial, const Device::Pointer & device, const itk::Size<3> & size, const Formula & formula)
{
  const auto image = MakeVolumeGrid(size);
  image->SetRegions(size);
  image->Allocate();
  ParallelFor(size[1] * size[2], [&](std::size_t row) {
    Index at{ { 0, static_cast<long>(row % size[1]), static_cast<long>(row / size[1]) } };
    for (float * pixel = &image->GetPixel(at); at[0] < static_cast<long>(size[0]); ++at[0])
      *pixel++ = static_cast<float>(formula(at));
  });
  auto upload = VolumeNormalizeImageFilter::New();
  upload->SetDevice(device);
  upload->SetInput(image);
  upload->UpdateOnDevice();
  trial.sources.emplace_back(upload);
  return upload->GetOutput();
}

Trial Connect(DeviceImageFilter<Image> * filter, const TrialMaker & maker, const Formula & input, Formula expected)
{
  Trial trial{ filter, std::move(expected) };
  filter->SetDevice(maker.device);
  filter->SetInput(Provide(trial, maker.device, maker.size, input));
  return trial;
}

Trial Backproject(const Device::Pointer & device,
                  const itk::Size<3> & stack,
                  const itk::Size<3> & size,
                  const Geometry * geometry)
{
  auto clear = VolumeClearImageFilter::New();
  clear->SetDevice(device);
  clear->SetInput(MakeVolumeGrid(size));
  auto filter = BackprojectionImageFilter::New();
  Trial trial{ filter, {}, { clear } };
  filter->SetDevice(device);
  filter->SetInput(clear->GetOutput());
  filter->SetProjections(Provide(trial, device, stack, Noise));
  filter->SetGeometry(geometry);
  trial.expected =
    [stack,
     matrices = geometry->MakeTrajectory(*filter->GetProjections()).MapVoxels(*clear->GetInput())](const Index & at) {
      double sum = 0;
      for (std::size_t view = 0; view < stack[2]; ++view)
      {
        const auto point = ProjectVoxel(
          matrices[view], { static_cast<double>(at[0]), static_cast<double>(at[1]), static_cast<double>(at[2]) });
        for (const double u : { std::floor(point[0]), std::floor(point[0]) + 1 })
          for (const double v : { std::floor(point[1]), std::floor(point[1]) + 1 })
            if (const Index pixel{ { std::lround(u), std::lround(v), static_cast<long>(view) } };
                itk::ImageRegion<3>(stack).IsInside(pixel))
              sum += Noise(pixel) * (1 - std::abs(u - point[0])) * (1 - std::abs(v - point[1]));
      }
      return sum;
    };
  return trial;
}

/** A stack that sees most of the volume. */
itk::Size<3> GetStackSize(const TrialMaker & maker)
{
  const std::size_t width = std::max(maker.size[0], maker.size[1]);
  return { { width, std::max(width, maker.size[2]), maker.views } };
}

Geometry::Pointer MakeScan(const TrialMaker & maker, double tilt, double roll, bool isCone)
{
  const auto geometry = MakeFullTurn(maker.views, tilt, roll);
  const auto distance = 20 * static_cast<double>(GetStackSize(maker)[1]);
  if (isCone)
    geometry->SetConeBeam(ConeBeam{ distance, distance });
  return geometry;
}

/** A Gaussian beside the axis of a volume, and its line integrals. */
struct Bell
{
  Bell(const TrialMaker & maker, const Geometry & geometry, const itk::Size<3> & stack)
  {
    const std::array size{ static_cast<double>(maker.size[0]), static_cast<double>(maker.size[1]),
                           static_cast<double>(maker.size[2]) };
    const double sigma = *std::min_element(size.begin(), size.end() - (stack[1] == 1 ? 1 : 0)) / 10;
    const std::array middle{ 0.6 * size[0], 0.45 * size[1], 0.5 * (size[2] - 1) };
    // The floor keeps out denormal numbers, which are slow on CPUs.
    const auto fall = [sigma](const Index & at, const std::array<double, 3> & from) {
      double squares = 0;
      for (unsigned int axis = 0; axis < 3; ++axis)
        squares += std::pow(static_cast<double>(at[axis]) - from[axis], 2);
      return std::exp(-std::min(squares / (2 * sigma * sigma), 20.0));
    };
    volume = [=](const Index & at) { return fall(at, middle); };
    const auto matrices = geometry.MakeTrajectory(*MakeVolumeGrid(stack)).MapVoxels(*MakeVolumeGrid(maker.size));
    views = [=](const Index & at) {
      auto shadow = ProjectVoxel(matrices[at[2]], middle);
      shadow[2] = static_cast<double>(at[2]);
      return sigma * std::sqrt(2 * Pi) * fall(at, shadow);
    };
    const auto surround = [&](const std::array<double, 3> & point, unsigned int axes, itk::ImageRegion<3> region) {
      auto near = region;
      for (unsigned int axis = 0; axis < axes; ++axis)
      {
        near.SetIndex(axis, std::lround(point[axis] - 3 * sigma));
        near.SetSize(axis, std::lround(6 * sigma));
      }
      region.Crop(near);
      return region;
    };
    aroundBell = surround(middle, 3, maker.size);
    const std::size_t last = maker.views - 1;
    aroundShadow = surround(ProjectVoxel(matrices[last], middle), 2, stack);
    aroundShadow.SetIndex(2, static_cast<long>(last));
    aroundShadow.SetSize(2, 1);
  }

  itk::ImageRegion<3> aroundBell;
  /** In the last view. */
  itk::ImageRegion<3> aroundShadow;
  Formula volume;
  Formula views;
};

Trial Project(const TrialMaker & maker, const Geometry * geometry, const itk::Size<3> & stack)
{
  auto filter = ForwardProjectionImageFilter::New();
  filter->SetGeometry(geometry);
  filter->SetDetectorSize({ { stack[0], stack[1] } });
  const Bell bell(maker, *geometry, stack);
  Trial trial = Connect(filter, maker, bell.volume, bell.views);
  trial.checked = bell.aroundShadow;
  return trial;
}

/** A slice that takes about as long as the volume. */
TrialMaker Flatten(const TrialMaker & maker)
{
  return { maker.device, { { 4 * maker.size[0], 4 * maker.size[1], 1 } }, 4 * maker.views };
}

/** The noise in a square around a pixel, continued by its edge values. */
std::vector<double> GetSquare(const Index & middle, long radius, const itk::Size<3> & size)
{
  const auto limit = [&](unsigned int axis, long step) {
    return std::clamp(middle[axis] + step, 0L, static_cast<long>(size[axis]) - 1);
  };
  std::vector<double> values;
  for (long y = -radius; y <= radius; ++y)
    for (long x = -radius; x <= radius; ++x)
      values.push_back(Noise({ { limit(0, x), limit(1, y), middle[2] } }));
  return values;
}

double Slope(const Index & at)
{
  return 0.5 + 0.1 * std::sin(0.02 * static_cast<double>(at[0])) + 0.001 * Noise(at);
}

} // namespace

std::pair<std::vector<double>, std::vector<double>> Trial::Sample() const
{
  filter->UpdateOnDevice();
  filter->DownloadOutput();
  const auto region = checked.value_or(filter->GetOutput()->GetBufferedRegion());
  std::mt19937 random(1);
  std::pair<std::vector<double>, std::vector<double>> values;
  for (int sample = 0; sample < 1000; ++sample)
  {
    Index at = region.GetUpperIndex();
    for (unsigned int axis = 0; axis < 3 && sample > 0; ++axis)
      at[axis] -= static_cast<long>(random() % region.GetSize(axis));
    values.first.push_back(filter->GetOutput()->GetPixel(at));
    values.second.push_back(expected(at));
  }
  return values;
}

double MeasureError(const std::vector<double> & actual, const std::vector<double> & expected)
{
  const vnl_vector<double> truth(expected.data(), expected.size());
  return (vnl_vector<double>(actual.data(), actual.size()) - truth).two_norm() / truth.two_norm();
}

Geometry::Pointer MakeFullTurn(std::size_t views, double tilt, double roll)
{
  auto geometry = Geometry::New();
  geometry->SetFullTurn(views);
  geometry->SetTilt(tilt);
  geometry->SetRoll(roll);
  return geometry;
}

Trial TrialMaker::Backprojection(double roll, bool isCone) const
{
  return Backproject(device, GetStackSize(*this), size, MakeScan(*this, Radians(30), roll, isCone));
}

Trial TrialMaker::FanBackprojection() const
{
  const TrialMaker plane = Flatten(*this);
  return Backproject(device, { { plane.size[0], 1, plane.views } }, plane.size, MakeScan(plane, 0, 0, true));
}

Trial TrialMaker::Projection(double tilt) const
{
  return Project(*this, MakeScan(*this, tilt, 0, false), GetStackSize(*this));
}

Trial TrialMaker::PlaneProjection() const
{
  const TrialMaker plane = Flatten(*this);
  return Project(plane, MakeScan(plane, 0, 0, false), { { plane.size[0], 1, plane.views } });
}

Trial TrialMaker::Solver(Algorithm algorithm, std::size_t iterations, double tilt, double roll, bool isCone) const
{
  SolverOptions options;
  options.algorithm = algorithm;
  options.iterations = iterations;
  auto filter = IterativeReconstructionImageFilter::New();
  filter->SetOptions(options);
  filter->SetPadding(0);
  filter->SetGeometry(MakeScan(*this, tilt, roll, isCone));
  filter->SetVolumeGrid(MakeVolumeGrid(size));
  const Bell bell(*this, *filter->GetGeometry(), GetStackSize(*this));
  Trial trial = Connect(filter, { device, GetStackSize(*this), views }, bell.views, bell.volume);
  trial.checked = bell.aroundBell;
  return trial;
}

Trial TrialMaker::FlatField() const
{
  auto filter = FlatFieldCorrectionImageFilter<Image>::New();
  Trial trial = Connect(filter, *this, [](const Index & at) { return 100 + 1000 * std::exp(-Noise(at)); }, Noise);
  filter->SetFlats(Provide(trial, device, { { size[0], size[1], 2 } }, [](const Index & /*at*/) { return 1100; }));
  filter->SetDarks(Provide(trial, device, { { size[0], size[1], 2 } }, [](const Index & /*at*/) { return 100; }));
  return trial;
}

Trial TrialMaker::Ramp() const
{
  // An impulse in each row gives the taps, which are next to nothing far from it.
  const std::size_t near = std::min<std::size_t>(size[0], 48);
  const auto getLag = [=](const Index & at) { return at[0] - 1 - (at[1] + at[2]) % (static_cast<long>(near) - 2); };
  const auto getTap = [=](const Index & at) {
    const auto lag = static_cast<double>(getLag(at));
    return lag == 0 ? 0.25 : -std::abs(std::fmod(lag, 2)) / std::pow(Pi * lag, 2);
  };
  Trial trial =
    Connect(RampImageFilter::New(), *this, [=](const Index & at) { return getLag(at) == 0 ? 1 : 0; }, getTap);
  trial.checked = itk::Size<3>{ { near, size[1], size[2] } };
  return trial;
}

Trial TrialMaker::Paganin() const
{
  // At a wavelength of 1e-7 mm, these halve a period of 4 pixels.
  auto filter = PaganinImageFilter::New();
  filter->SetEnergy(12.3984198);
  filter->SetPropagationDistance(1e5);
  filter->SetDeltaOverBeta(1600 / Pi);
  const auto wave = [](double height) {
    return [=](const Index & at) { return -std::log(1 + height * std::cos(Pi / 2 * static_cast<double>(at[0]))); };
  };
  Trial trial = Connect(filter, *this, wave(0.5), wave(0.25));
  trial.checked = { { { static_cast<long>(size[0]) / 2 - 4, 0, 0 } }, { { 8, size[1], size[2] } } };
  return trial;
}

Trial TrialMaker::Rings() const
{
  constexpr long column = 11;
  Trial trial = Connect(
    RingRemovalImageFilter::New(), *this, [](const Index & at) { return Slope(at) + (at[0] == column ? 0.1 : 0); },
    Slope);
  trial.checked = { { { column - 1, 0, 0 } }, { { 3, size[1], size[2] } } };
  return trial;
}

Trial TrialMaker::Zingers() const
{
  const auto spoil = [](const Index & at) {
    return at[0] % 5 == 2 && at[1] % 5 == 2 && at[2] % 3 == 1 ? -1 : Slope(at);
  };
  auto filter = ZingerRemovalImageFilter::New();
  filter->SetThreshold(0.2);
  return Connect(filter, *this, spoil, Slope);
}

Trial TrialMaker::Binning() const
{
  auto filter = BinningImageFilter::New();
  filter->SetFactor(3);
  return Connect(filter, *this, Noise, [size = size](const Index & at) {
    const auto values = GetSquare({ { 3 * at[0] + 1, 3 * at[1] + 1, at[2] } }, 1, size);
    return std::accumulate(values.begin(), values.end(), 0.0) / 9;
  });
}

Trial TrialMaker::Median(long radius) const
{
  auto filter = MedianImageFilter<Image>::New();
  filter->SetRadius({ { static_cast<std::size_t>(radius), static_cast<std::size_t>(radius), 0 } });
  return Connect(filter, *this, Noise, [radius, size = size](const Index & at) {
    auto values = GetSquare(at, radius, size);
    return FindMedian(values);
  });
}

Trial TrialMaker::Convolution(long radius) const
{
  auto filter = SeparableConvolutionImageFilter<Image>::New();
  for (const unsigned int axis : { 0, 1 })
    filter->SetTaps(axis, std::vector<double>(2 * radius + 1, 1));
  return Connect(filter, *this, Noise, [radius, size = size](const Index & at) {
    const auto values = GetSquare(at, radius, size);
    return std::accumulate(values.begin(), values.end(), 0.0);
  });
}

} // namespace lamino
