#include "laminoProjection.h"

#include "laminoAngleFile.h"
#include "laminoDataExchange.h"
#include "laminoFileNames.h"
#include "laminoForwardProjectionImageFilter.h"
#include "laminoJobOptions.h"
#include "laminoLoan.h"
#include "laminoPendingOutput.h"
#include "laminoScanContents.h"
#include "laminoShiftFile.h"
#include "laminoVectorFile.h"
#include "laminoViewBatches.h"
#include "laminoViewStream.h"
#include "laminoVolumeFile.h"
#include "laminoVolumeNormalizeImageFilter.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

Geometry::Pointer MakeGeometry(const ProjectionOptions & options)
{
  const AngleOptions & angles = options.angles;
  VerifyAngleOptions(angles, options.beam);
  if (const std::size_t views = options.views.value_or(1); views == 0 || views > FrameReader::MaxFrames)
    Fail("There must be 1 to 1,048,576 views.");
  auto geometry = Geometry::New();
  geometry->SetTilt(options.axis.GetTilt(options.beam));
  geometry->SetRoll(options.axis.roll);
  geometry->SetCenter(options.axis.center);
  geometry->SetCenterRow(options.axis.centerRow);
  geometry->SetConeBeam(options.beam.GetCone());
  if (!options.beam.vectors.empty())
    geometry->SetVectors(ReadVectorFile(options.beam.vectors, options.beam.vectorsAreCone));
  else
  {
    AngleOptions even = angles;
    even.range = angles.range.value_or(std::array{ 0.0, angles.unit == AngleUnit::Radian ? 2 * Pi : 360 });
    const StatedAngles stated =
      angles.file.empty() ? SpreadAngles(even, options.views.value_or(360)) : ReadAngleFile(angles.file, angles.column);
    geometry->SetAngles(ToRadians(stated, angles, stated.values.size()));
  }
  geometry->SetDetectorPitch(options.beam.detectorPitch);
  geometry->SetDetectorYaw(options.beam.detectorYaw);
  geometry->SetShifts(ReadShifts(options.beam, geometry->CountViews()));
  geometry->Verify(options.views.value_or(geometry->CountViews()));
  return geometry;
}

/** With the defaults that follow from a volume's grid. */
struct Detector
{
  Detector(const ProjectionOptions & options, const itk::ImageBase<3> & volume)
    : geometry(MakeGeometry(options))
  {
    const auto & voxels = volume.GetLargestPossibleRegion().GetSize();
    pixelSize = options.pixelSize.value_or(volume.GetSpacing()[0] * geometry->GetMagnification());
    pixelHeight = options.pixelHeight.value_or(pixelSize);
    if (!(pixelSize > 0 && pixelHeight > 0 && std::isfinite(pixelSize + pixelHeight)))
      Fail("Forward projection needs a positive pixel size.");
    const auto getExtent = [&](unsigned int axis) {
      double length = 0;
      for (unsigned int own = 0; own < 3; ++own)
        length +=
          std::abs(volume.GetDirection()(axis, own)) * static_cast<double>(voxels[own]) * volume.GetSpacing()[own];
      return length * geometry->GetMagnification() / pixelSize;
    };
    const auto count = [](double pixels) {
      return static_cast<std::size_t>(std::fmin(std::fmax(std::ceil(pixels - 1e-6), 1), 1e9));
    };
    const double across = std::max(getExtent(0), getExtent(1));
    const double down = across * std::abs(std::sin(geometry->GetTilt())) + getExtent(2) * std::cos(geometry->GetTilt());
    size = { { options.width.value_or(count(across)), options.height.value_or(count(down * (pixelSize / pixelHeight))),
               geometry->CountViews() } };
    if (constexpr std::size_t maxSide = 1U << 14U; size[0] > maxSide || size[1] > maxSide)
      Fail(fmt::format("The detector would have {} x {} pixels, past the limit of {} per side.", size[0], size[1],
                       maxSide));
  }

  Geometry::Pointer geometry;
  itk::Size<3> size{};
  double pixelSize;
  double pixelHeight;
};

} // namespace

LinearOperator::Pointer MakeProjector(const Device::Pointer & device,
                                      const ProjectionOptions & options,
                                      const itk::ImageBase<3> & volume)
{
  const Detector detector(options, volume);
  const auto stack = ProjectionImage::New();
  stack->SetLargestPossibleRegion(detector.size);
  stack->SetSpacing(std::array{ detector.pixelSize, detector.pixelHeight, 1.0 }.data());
  return MakeProjector(device, detector.geometry->MakeTrajectory(*stack), volume, options.raysPerDetector);
}

itk::Size<3> ProjectFile(const ProjectionOptions & options,
                         const Device::Pointer & device,
                         const ProgressCallback & progress)
{
  const bool isInMemory = Loan::Find(options.output) != nullptr;
  if (!isInMemory)
    exchange::VerifyName(options.output);
  if (Scan(options.volume).UsesFile(options.output))
    Fail(fmt::format("The output '{}' is the volume itself.", options.output));
  VerifyNotAnInput(options.output, { options.angles.file, options.beam.vectors, options.beam.shifts });
  const auto source = OpenVolume(options.volume);
  const VolumeImage & volume = *source->GetOutput();
  const Detector detector(options, volume);
  const auto & size = detector.size;
  const auto volumeBytes = static_cast<double>(volume.GetLargestPossibleRegion().GetNumberOfPixels() * sizeof(float));
  if (const auto limit =
        static_cast<double>(std::min(device->GetInfo().maxAllocation, device->GetInfo().globalMemory / 3));
      1.1 * volumeBytes > limit)
    throw OutOfMemory(fmt::format("'{}' takes {}, and the limit on '{}' is {}.", options.volume,
                                  FormatBytes(volumeBytes), device->GetInfo().name, FormatBytes(limit / 1.1)));

  // Any filter's output stays on the device from batch to batch.
  auto upload = VolumeNormalizeImageFilter::New();
  upload->SetDevice(device);
  upload->SetInput(&volume);
  auto project = ForwardProjectionImageFilter::New();
  project->SetDevice(device);
  project->SetInput(upload->GetOutput());
  project->SetGeometry(detector.geometry);
  project->SetDetectorSize({ { size[0], size[1] } });
  project->SetPixelSize(detector.pixelSize);
  project->SetPixelHeight(detector.pixelHeight);
  project->SetRaysPerDetector(options.raysPerDetector);
  project->UpdateOutputInformation();

  if (isInMemory)
  {
    VolumeWriter writer({ options.output, "", false,
                          ReadCalibration(options.volume, Scan(options.volume).GetContents()).unit == "mm"
                            ? LengthUnit::Millimetre
                            : LengthUnit::Pixel },
                        *project->GetOutput());
    WriteViews(device, *project->GetOutput(), size, writer, progress);
    return size;
  }

  PendingOutput output(options.output, options.overwrite,
                       static_cast<double>(size[0] * size[1] * size[2] * sizeof(float)));
  {
    const auto file = HDF5Object::CreateFile(output.GetPath(), output.GetName());
    const auto data = file.CreateDataset(exchange::Data, typeid(float), { size[2], size[1], size[0] });
    ProjectionOptions chosen = options;
    std::tie(chosen.width, chosen.height, chosen.views, chosen.pixelSize) =
      std::tuple(size[0], size[1], size[2], detector.pixelSize);
    data.SetAttribute(RecordName, MakeRecord(chosen).GetText());
    const std::size_t perBatch = ChooseViewsPerBatch(device->GetInfo(), size);
    for (std::size_t first = 0; first < size[2]; first += perBatch)
    {
      const std::size_t views = std::min(perBatch, size[2] - first);
      project->GetOutput()->SetRequestedRegion(
        { { { 0, 0, static_cast<long>(first) } }, { { size[0], size[1], views } } });
      project->UpdateOnDevice();
      project->DownloadOutput();
      data.Write(typeid(float), { first, 0, 0 }, { views, size[1], size[0] }, project->GetOutput()->GetBufferPointer());
      if (progress)
        progress(static_cast<double>(first + views) / static_cast<double>(size[2]));
    }
    if (!detector.geometry->GetVectors())
      exchange::WriteAngles(file, exchange::Angles, detector.geometry->GetAngles());
    file.Flush();
  }
  output.Commit();
  return size;
}

} // namespace lamino
