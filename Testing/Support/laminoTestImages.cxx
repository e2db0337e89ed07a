#include "laminoTestImages.h"

#include "laminoArithmetic.h"

#include <algorithm>
#include <random>

namespace lamino::testing
{

Image::Pointer MakeNoise(const Image::RegionType & region, unsigned int seed)
{
  auto image = MakeImage(region);
  std::mt19937 random(seed);
  std::generate_n(image->GetBufferPointer(), region.GetNumberOfPixels(),
                  [&] { return static_cast<float>(random() >> 8U) * 0x1p-23F - 1; });
  return image;
}

Geometry::Pointer MakeGeometry(const Setup & setup)
{
  auto geometry = Geometry::New();
  geometry->SetTilt(Radians(setup.tilt));
  geometry->SetRoll(Radians(setup.roll));
  geometry->SetCenter(setup.center);
  geometry->SetCenterRow(setup.centerRow);
  std::vector<double> angles(setup.angles.size());
  std::ranges::transform(setup.angles, angles.begin(), Radians);
  geometry->SetAngles(angles);
  geometry->SetShifts(setup.shifts);
  if (setup.sourceToAxis > 0)
    geometry->SetConeBeam(ConeBeam{ setup.sourceToAxis, setup.sourceToDetector });
  return geometry;
}

Point GetPosition(const itk::ImageBase<3> & volume, const Image::IndexType & index)
{
  const auto point = volume.TransformIndexToPhysicalPoint<double>(index);
  return { point[0], point[1], point[2] };
}

double CompareByIndex(const Image & actual, const std::function<double(const Image::IndexType &)> & expected)
{
  RelativeError error;
  for (itk::ImageRegionConstIteratorWithIndex<Image> it(&actual, actual.GetRequestedRegion()); !it.IsAtEnd(); ++it)
    error.Add(it.Get(), expected(it.GetIndex()));
  return error.Get();
}

double CompareByPosition(const Image & actual, const std::function<double(const Point &)> & expected)
{
  return CompareByIndex(actual, [&](const auto & index) { return expected(GetPosition(actual, index)); });
}

double Compare(const Image & actual, const Image & expected)
{
  return CompareByIndex(actual, [&](const auto & index) { return expected.GetPixel(index); });
}

Device::Pointer OpenVariant(const std::function<void(DeviceInfo &)> & change)
{
  DeviceInfo info = Device::GetDefault()->GetInfo();
  change(info);
  return std::make_shared<Device>(info);
}

Device::Pointer GetDeviceAs(bool gpu)
{
  // Never destroyed, like the default device.
  static auto * devices = new std::array<Device::Pointer, 2>;
  auto & device = (*devices)[gpu ? 1 : 0];
  if (!device)
    device = OpenVariant([&](DeviceInfo & info) {
      info.isGpu = info.hasFastLocalMemory = gpu;
      info.vectorWidth = gpu ? 1 : 16;
      info.localMemory = std::min<std::size_t>(info.localMemory, 48U << 10U);
      info.FavourTiles();
    });
  return device;
}

} // namespace lamino::testing
