#include "laminoVolumeWriter.h"

#include "laminoError.h"
#include "laminoParallel.h"

#include <fmt/core.h>

#include <map>

namespace lamino
{
namespace
{

using SinkMaker = std::unique_ptr<VolumeSink> (*)(const VolumeSink::Target &);

const std::map<std::string, SinkMaker> & GetFormats()
{
  static const std::map<std::string, SinkMaker> formats{ { ".h5", MakeHDF5Sink },       { ".hdf5", MakeHDF5Sink },
                                                         { ".tif", MakeTiffStackSink }, { ".tiff", MakeTiffStackSink },
                                                         { "/", MakeTiffFolderSink },   { ".nrrd", MakeItkSink },
                                                         { ".mha", MakeItkSink },       { ".nii", MakeItkSink } };
  return formats;
}

SinkMaker FindFormat(const std::string & fileName)
{
  if (!VolumeWriter::IsVolumeName(fileName))
    Fail(fmt::format(
      "The output '{}' names no format. End it in .h5, .tif, .nrrd, .mha, .nii, or a slash for a folder of slices.",
      fileName));
  return GetFormats().at(GetExtension(fileName));
}

/** The same voxels with indices from 0, as every file has them. */
VolumeImage::Pointer StartAtZero(const itk::ImageBase<3> & grid)
{
  auto rebased = VolumeImage::New();
  rebased->CopyInformation(&grid);
  rebased->SetLargestPossibleRegion(grid.GetLargestPossibleRegion().GetSize());
  rebased->SetOrigin(grid.TransformIndexToPhysicalPoint<double>(grid.GetLargestPossibleRegion().GetIndex()));
  return rebased;
}

double CountBytes(const std::string & fileName, const itk::Size<3> & size)
{
  FindFormat(fileName);
  return static_cast<double>(size[0]) * static_cast<double>(size[1]) * static_cast<double>(size[2]) * sizeof(float);
}

} // namespace

bool VolumeWriter::IsVolumeName(const std::string & fileName)
{
  return GetFormats().count(GetExtension(fileName)) > 0;
}

VolumeWriter::VolumeWriter(const Options & options, const itk::ImageBase<3> & grid)
  : m_Size(grid.GetLargestPossibleRegion().GetSize())
  , m_Output(options.fileName, options.overwrite, CountBytes(options.fileName, m_Size))
{
  if (!options.previewName.empty())
  {
    std::error_code ignored;
    if (std::filesystem::equivalent(std::filesystem::absolute(options.previewName).parent_path(), options.fileName,
                                    ignored))
      Fail(fmt::format("The preview '{}' must lie outside the folder of slices.", options.previewName));
    m_Preview = options.sliceLabels.empty()
                  ? MakeOrthogonalPreview(options.previewName, options.overwrite, m_Size)
                  : MakeContactSheet(options.previewName, options.overwrite, m_Size, options.sliceLabels);
  }
  m_Sink = FindFormat(options.fileName)({ m_Output, StartAtZero(grid), options.unit, options.record });
}

void VolumeWriter::Write(VolumeImage * volume, std::size_t slicesPerSlab)
{
  volume->UpdateOutputInformation();
  const auto whole = volume->GetLargestPossibleRegion();
  if (!m_Sink || whole.GetSize() != m_Size || slicesPerSlab == 0)
    Fail("A VolumeWriter writes one volume of its grid's size, in slabs of at least one slice.");
  for (std::size_t first = 0; first < m_Size[2]; first += slicesPerSlab)
  {
    auto slab = whole;
    slab.SetIndex(2, whole.GetIndex(2) + static_cast<itk::IndexValueType>(first));
    slab.SetSize(2, std::min(slicesPerSlab, m_Size[2] - first));
    volume->SetRequestedRegion(slab);
    volume->PropagateRequestedRegion();
    volume->UpdateOutputData();
    if (!volume->GetBufferedRegion().IsInside(slab) || volume->GetBufferPointer() == nullptr)
      Fail("The volume to write has no pixels. Allocate it, or keep its source alive.");
    const float * voxels = volume->GetBufferPointer() + volume->ComputeOffset(slab.GetIndex());
    m_Sink->WriteSlices(first, slab.GetSize(2), voxels);
    if (m_Preview)
      ParallelFor(slab.GetSize(2), [&](std::size_t slice) {
        m_Preview->AddSlice(first + slice, voxels + slice * m_Size[0] * m_Size[1]);
      });
  }
  volume->SetRequestedRegion(whole);
  m_Sink->Finish();
  m_Sink.reset();
  if (m_Preview)
    m_Preview->Finish();
}

void VolumeWriter::Commit()
{
  if (m_Sink)
    Fail("A VolumeWriter cannot commit before it has written its volume.");
  m_Output.Commit();
  if (m_Preview)
    m_Preview->Commit();
}

} // namespace lamino
