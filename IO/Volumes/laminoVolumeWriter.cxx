#include "laminoVolumeWriter.h"

#include "laminoAttempt.h"
#include "laminoFileNames.h"
#include "laminoLoan.h"
#include "laminoParallel.h"
#include "laminoPreview.h"
#include "laminoUnfinishedVolume.h"

#include <fmt/core.h>

#include <set>
#include <sstream>

namespace lamino
{
namespace
{

/** A folder gets TIFF slices, so its name must not promise anything else. */
void VerifyFolderName(const std::string & fileName)
{
  static const std::set<std::string> otherFormats{
    ".zarr", ".n5",   ".ngff", ".precomputed", ".ome", ".h5",  ".hdf5",   ".hdf", ".nx",      ".nxs",     ".nc",
    ".ims",  ".nrrd", ".nhdr", ".mha",         ".mhd", ".nii", ".nii.gz", ".vtk", ".mrc",     ".dcm",     ".dicom",
    ".png",  ".jpg",  ".jpeg", ".jp2",         ".bmp", ".edf", ".npy",    ".raw", ".ome.tif", ".ome.tiff"
  };
  const std::string extension = GetExtension(std::filesystem::path(fileName).lexically_normal().parent_path());
  if (otherFormats.contains(extension))
    Fail(
      fmt::format("The output '{}' would be a folder of TIFF slices, which is not what {} stands for. Name the folder "
                  "otherwise, or write a file that ends in .h5, .tif, .nrrd, .mha or .nii.",
                  fileName, extension));
}

void VerifyFormat(const std::string & fileName, const itk::Size<3> & size)
{
  if (!VolumeWriter::IsVolumeName(fileName))
    Fail(fmt::format(
      "The output '{}' names no format. End it in .h5, .tif, .nrrd, .mha, .nii, or a slash for a folder of slices.",
      fileName));
  if (GetExtension(fileName) == "/")
    return VerifyFolderName(fileName);
  if (const VolumeFormat & format = GetRegistry<VolumeFormat>().at(GetExtension(fileName));
      std::ranges::max(size) > format.maxSide)
    Fail(fmt::format("{} holds at most {} voxels per axis. Choose another format for '{}'.", format.name,
                     format.maxSide, fileName));
}

/** The first line in which two texts differ. */
std::string DescribeChange(const std::string & before, const std::string & now)
{
  std::istringstream earlier(before);
  std::istringstream later(now);
  for (;;)
  {
    std::string was;
    std::string is;
    std::getline(earlier, was);
    std::getline(later, is);
    if (was != is || !earlier)
      return fmt::format("'{}' has become '{}'", was, is);
  }
}

} // namespace

bool VolumeWriter::IsVolumeName(const std::string & fileName)
{
  const std::string extension = GetExtension(fileName);
  return extension == "/" || GetRegistry<VolumeFormat>().contains(extension);
}

VolumeWriter::VolumeWriter(const Options & options, const itk::ImageBase<3> & grid)
  : m_Name(options.fileName)
  , m_Size(grid.GetLargestPossibleRegion().GetSize())
{
  const VolumeHeader header{ StartAtZero(grid, grid.GetLargestPossibleRegion()), options.unit, options.record };
  if (const auto loan = Loan::Find(m_Name); loan && loan->receive)
    m_Receive = [loan, header] { return loan->receive(header); };
  else
  {
    VerifyFormat(m_Name, m_Size);
    const double voxels =
      static_cast<double>(m_Size[0]) * static_cast<double>(m_Size[1]) * static_cast<double>(m_Size[2]);
    if (!options.isGuest)
      m_Output.emplace(m_Name, options.overwrite, voxels * sizeof(float), PendingOutput::Leftovers::Keep);
    m_Volume = std::make_unique<UnfinishedVolume>(PendingOutput::LocateWorkspace(m_Name), GetExtension(m_Name), header);
  }
  m_HasSlice = std::vector<std::atomic<bool>>(m_Size[2]);
  if (!options.previewName.empty() && !options.isGuest)
  {
    std::error_code ignored;
    if (std::filesystem::equivalent(std::filesystem::absolute(options.previewName).parent_path(), options.fileName,
                                    ignored))
      Fail(fmt::format("The preview '{}' must lie outside the folder of slices.", options.previewName));
    m_Preview = options.sliceLabels.empty()
                  ? MakeOrthogonalPreview(options.previewName, options.overwrite, m_Size)
                  : MakeContactSheet(options.previewName, options.overwrite, m_Size, options.sliceLabels);
  }
}

VolumeWriter::~VolumeWriter() = default;

void VolumeWriter::Begin(const std::string & origin, bool resumes)
{
  if (m_Receive)
  {
    m_Voxels = m_Receive();
    return;
  }
  m_KeepsSlices = m_Output && !origin.empty();
  const auto found =
    Attempt("write", m_Name, [&] { return resumes || !m_Output ? m_Volume->ReadOrigin() : std::nullopt; });
  if (!m_Output && found && found != origin)
    Fail(fmt::format("The ranks differ in their scans or options: {}.", DescribeChange(*found, origin)));
  if (!m_Output && !found)
    throw FileError(fmt::format(
      "Cannot write '{}': the first rank's unfinished volume is not there. All ranks must see its folder.", m_Name));
  if (found && found != origin)
    Fail(fmt::format("Cannot resume '{}', because the scan or the parameters have changed: {}. Leave out `resume` to "
                     "start again.",
                     m_Name, DescribeChange(*found, origin)));
  Attempt("write", m_Name, [&] {
    if (found)
      m_Volume->Open();
    if (!m_Output)
      return;
    if (found)
      Resume();
    else
    {
      m_Output->Clear();
      m_Volume->Create(origin);
    }
    m_Volume->Reserve();
  });
}

void VolumeWriter::Resume()
{
  const auto checksums = m_Volume->ReadChecksums();
  std::vector<float> voxels(m_Size[0] * m_Size[1]);
  for (std::size_t z = 0; z < m_Size[2]; ++z)
  {
    m_HasSlice[z] = checksums[z] != 0 && m_Volume->ReadSlice(z, voxels.data(), checksums[z]);
    if (m_HasSlice[z] && m_Preview)
      m_Preview->AddSlice(z, voxels.data());
  }
}

void VolumeWriter::WriteSlice(std::size_t z, const float * voxels)
{
  if (!m_Receive)
    Attempt("write", m_Name, [&] { m_Volume->WriteSlice(z, voxels); });
  else if (voxels != LocateSlice(z))
    std::copy_n(voxels, m_Size[0] * m_Size[1], LocateSlice(z));
  if (m_KeepsSlices)
    std::call_once(m_FirstSlice, [&] { m_Output->SetKept(true); });
  if (m_Preview)
    m_Preview->AddSlice(z, voxels);
  m_HasSlice[z] = true;
}

std::size_t VolumeWriter::CountKeptSlices() const
{
  return m_KeepsSlices ? std::count(m_HasSlice.begin(), m_HasSlice.end(), true) : 0;
}

void VolumeWriter::AdoptSlices()
{
  std::vector<float> voxels(m_Preview ? m_Size[0] * m_Size[1] : 0);
  for (std::size_t z = 0; z < m_Size[2]; ++z)
    if (!m_HasSlice[z].exchange(true) && m_Preview)
    {
      if (!Attempt("read", m_Name, [&] { return m_Volume->ReadSlice(z, voxels.data(), std::nullopt); }))
        throw FileError(fmt::format("Cannot read slice {} of '{}', which another rank has written.", z, m_Name));
      m_Preview->AddSlice(z, voxels.data());
    }
}

void VolumeWriter::Write(VolumeImage * volume, std::size_t slicesPerSlab)
{
  volume->UpdateOutputInformation();
  const auto whole = volume->GetLargestPossibleRegion();
  if (whole.GetSize() != m_Size || slicesPerSlab == 0 || HasSlice(0))
    Fail("A VolumeWriter writes one volume of its grid's size, in slabs of at least one slice.");
  Begin({}, false);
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
    ParallelFor(slab.GetSize(2),
                [&](std::size_t slice) { WriteSlice(first + slice, voxels + slice * m_Size[0] * m_Size[1]); });
  }
  volume->SetRequestedRegion(whole);
}

void VolumeWriter::Commit()
{
  if ((!m_Output && !m_Receive) || std::count(m_HasSlice.begin(), m_HasSlice.end(), false) > 0)
    Fail("A VolumeWriter cannot commit before it has written its volume.");
  if (m_Preview)
    m_Preview->Finish();
  if (m_Output)
    CommitFile();
  if (m_Preview)
    m_Preview->Commit();
}

void VolumeWriter::CommitFile()
{
  Attempt("write", m_Name, [&] { m_Volume->MoveTo(m_Output->GetPath()); });
  try
  {
    m_Output->Commit();
  }
  catch (...)
  {
    // The slices can still be resumed, once the name is free.
    m_Volume->TakeBack(m_Output->GetPath());
    throw;
  }
}

} // namespace lamino
