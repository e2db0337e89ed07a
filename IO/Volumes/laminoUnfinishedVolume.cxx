#include "laminoUnfinishedVolume.h"

#include "laminoError.h"
#include "laminoFile.h"
#include "laminoFileNames.h"
#include "laminoParallel.h"
#include "laminoTiffFile.h"

#include <libdeflate.h>

namespace fs = std::filesystem;

namespace lamino
{
namespace
{

constexpr const char * OriginName = "origin";
constexpr const char * OffsetsName = "offsets";
constexpr const char * ChecksumsName = "checksums";

template <typename TArray>
void Save(const fs::path & path, const TArray & array)
{
  File file(path, O_WRONLY | O_CREAT | O_TRUNC);
  file.Write(0, array.data(), array.size() * sizeof(array[0]));
  file.Close();
}

template <typename TArray>
TArray Load(const fs::path & path, std::size_t count)
{
  TArray array(count, 0);
  if (!File(path, O_RDONLY).Read(0, array.data(), count * sizeof(array[0])))
    Fail("its unfinished part is damaged. Start again without `resume`.");
  return array;
}

} // namespace

UnfinishedVolume::UnfinishedVolume(const fs::path & workspace, std::string extension, VolumeHeader header)
  : m_Workspace(workspace)
  , m_Path(workspace / "unfinished")
  , m_Extension(std::move(extension))
  , m_Header(std::move(header))
  , m_Size(m_Header.grid->GetLargestPossibleRegion().GetSize())
  , m_SliceBytes(m_Size[0] * m_Size[1] * sizeof(float))
{}

UnfinishedVolume::~UnfinishedVolume()
{
  StopReserving();
}

void UnfinishedVolume::Create(const std::string & origin)
{
  if (IsFolder())
    fs::create_directory(m_Path);
  else
  {
    // ITK goes by the extension.
    const fs::path named = m_Workspace / ("empty" + m_Extension);
    m_Offsets = GetRegistry<VolumeFormat>().at(m_Extension).layOut(named, m_Header);
    fs::rename(named, m_Path);
    Save(m_Workspace / OffsetsName, m_Offsets);
  }
  Save(m_Workspace / ChecksumsName, std::vector<std::uint64_t>(m_Size[2]));
  // It comes last and at once, and so says that the rest is whole.
  Save(m_Workspace / "next", origin);
  fs::rename(m_Workspace / "next", m_Workspace / OriginName);
}

std::optional<std::string> UnfinishedVolume::ReadOrigin() const
{
  const fs::path path = m_Workspace / OriginName;
  if (!fs::exists(path) || !fs::exists(m_Path))
    return std::nullopt;
  return Load<std::string>(path, fs::file_size(path));
}

void UnfinishedVolume::Open()
{
  if (!IsFolder())
    m_Offsets = Load<SliceOffsets>(m_Workspace / OffsetsName, m_Size[2]);
}

void UnfinishedVolume::Reserve()
{
  // Without reserved room a write is only slower, and reports a full disk itself.
  if (!IsFolder())
    m_Reserving = std::async(OnThreadIfPossible, [this] {
      const File file(m_Path, O_WRONLY);
      while (m_ReservedSlices < m_Size[2] && !m_Stops && file.Reserve(m_Offsets[m_ReservedSlices], m_SliceBytes))
        ++m_ReservedSlices;
    });
}

void UnfinishedVolume::StopReserving()
{
  m_Stops = true;
  if (m_Reserving.valid())
    m_Reserving.wait();
}

fs::path UnfinishedVolume::GetFile(std::size_t z) const
{
  return IsFolder() ? m_Path / GetSliceName(z, m_Size[2]) : m_Path;
}

std::uint64_t UnfinishedVolume::ComputeChecksum(const float * voxels) const
{
  return std::uint64_t{ 1 } << 32U | libdeflate_crc32(0, voxels, m_SliceBytes);
}

void UnfinishedVolume::WriteSlice(std::size_t z, const float * voxels) const
{
  std::uint64_t offset = 0;
  if (IsFolder())
  {
    const itk::ImageRegion<3> slice({ { 0, 0, static_cast<long>(z) } }, { { m_Size[0], m_Size[1], 1 } });
    const VolumeHeader header{ StartAtZero(*m_Header.grid, slice), m_Header.unit, m_Header.record };
    offset = GetRegistry<VolumeFormat>().at(".tif").layOut(GetFile(z), header).front();
  }
  else
    offset = m_Offsets.at(z);
  File file(GetFile(z), O_RDWR);
  if (z < m_ReservedSlices)
    file.WriteReserved(offset, voxels, m_SliceBytes);
  else
    file.Write(offset, voxels, m_SliceBytes);
  file.Close();

  // The checksum also exposes a slice that a crash kept from the disk, so nothing here waits for that.
  const std::uint64_t checksum = ComputeChecksum(voxels);
  File(m_Workspace / ChecksumsName, O_WRONLY).Write(z * sizeof(checksum), &checksum, sizeof(checksum));
}

std::vector<std::uint64_t> UnfinishedVolume::ReadChecksums() const
{
  return Load<std::vector<std::uint64_t>>(m_Workspace / ChecksumsName, m_Size[2]);
}

bool UnfinishedVolume::ReadSlice(std::size_t z, float * voxels, std::optional<std::uint64_t> checksum) const
try
{
  if (IsFolder())
  {
    const TiffPage page = TiffFile(GetFile(z)).ListDirectories().front().page;
    if (page.layout.GetBytes() != m_SliceBytes || page.layout.height != m_Size[1])
      return false;
    TiffFile::ReadRows(GetFile(z), page, 0, m_Size[1], { { 0, voxels } });
  }
  else if (!File(m_Path, O_RDONLY).Read(m_Offsets.at(z), voxels, m_SliceBytes))
    return false;
  return !checksum || checksum == ComputeChecksum(voxels);
}
catch (const itk::ExceptionObject &)
{
  return false;
}

void UnfinishedVolume::MoveTo(const fs::path & path)
{
  StopReserving();
  fs::rename(m_Path, path);
}

void UnfinishedVolume::TakeBack(const fs::path & path) const
{
  std::error_code ignored;
  fs::rename(path, m_Path, ignored);
}

} // namespace lamino
