#include "laminoIteration.h"

#include "laminoScanContents.h"
#include "laminoVolumeFile.h"

#include <fmt/format.h>

namespace lamino
{
namespace
{

/** It has the scan's stored size, or is one frame that holds for all views. */
FrameSource<float>::Pointer OpenSinogramMask(const std::string & path, const CorrectedScan & views)
{
  if (views.GetCorrectionOptions().bin > 1)
    Fail("A sinogram mask cannot be binned.");
  ScanOptions options;
  options.path = path;
  options.sinogram = views.GetScanOptions().sinogram;
  options.assumedFlips = views.GetScan().GetContents().instrument.flips.value_or(views.GetScanOptions().assumedFlips);
  const Scan mask(options);
  const auto size = mask.GetStoredSize();
  const auto stored = views.GetScan().GetStoredSize();
  if (size[0] != stored[0] || size[1] != stored[1] || (size[2] != stored[2] && size[2] != 1))
    Fail(fmt::format("The sinogram mask has {} pixels, but needs the scan's {}, or one such frame.",
                     fmt::join(size, " x "), fmt::join(stored, " x ")));
  const Frames & all = mask.GetContents().views;
  const auto region = views.GetScan().GetRegion();
  Frames chosen{ all.reader, {} };
  for (std::size_t view = 0; view < region.GetSize(2); ++view)
    chosen.indices.push_back(all.indices[size[2] == 1 ? 0 : view * views.GetScanOptions().viewStep]);
  return FrameSource<float>::New({ chosen }, region.Slice(2), 1);
}

} // namespace

IterativeReconstructionImageFilter::Pointer MakeSolverFilter(const IterationOptions & options,
                                                             const CorrectedScan & views,
                                                             std::vector<itk::ProcessObject::Pointer> & sources)
{
  auto filter = IterativeReconstructionImageFilter::New();
  filter->SetOptions(options.solver);
  filter->SetPadding(options.padding);
  const auto keep = [&](const FrameSource<float>::Pointer & source) {
    sources.emplace_back(source);
    return source->GetOutput();
  };
  if (!options.initial.empty())
    filter->SetInitialVolume(keep(OpenVolume(options.initial)));
  if (!options.volumeMask.empty())
    filter->SetVolumeMask(keep(OpenVolume(options.volumeMask)));
  if (!options.sinogramMask.empty())
    filter->SetSinogramMask(keep(OpenSinogramMask(options.sinogramMask, views)));
  return filter;
}

} // namespace lamino
