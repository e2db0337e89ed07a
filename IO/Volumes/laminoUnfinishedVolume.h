#pragma once

#include "laminoVolumeLayout.h"

#include <atomic>
#include <future>

namespace lamino
{

/** A volume in an output's hidden folder, with a checksum for each slice that has been written. Threads and processes
 * may write different slices. Failures throw with the bare cause. */
class UnfinishedVolume
{
public:
  /** `extension` is as GetExtension() gives it. This touches no file. */
  UnfinishedVolume(const std::filesystem::path & workspace, std::string extension, VolumeHeader header);
  UnfinishedVolume(const UnfinishedVolume &) = delete;
  UnfinishedVolume & operator=(const UnfinishedVolume &) = delete;
  ~UnfinishedVolume();

  /** Starts one without slices. `origin` tells it from others. */
  void Create(const std::string & origin);

  /** The origin of the one in the folder, if there is one. */
  std::optional<std::string> ReadOrigin() const;

  /** Goes on with the one in the folder. */
  void Open();

  /** Claims the room on the disk in the background. */
  void Reserve();

  void WriteSlice(std::size_t z, const float * voxels) const;

  /** The checksum of each slice that has been written, or 0. */
  std::vector<std::uint64_t> ReadChecksums() const;

  /** False if the slice cannot be read, or does not have this checksum. */
  bool ReadSlice(std::size_t z, float * voxels, std::optional<std::uint64_t> checksum) const;

  /** Gives the finished volume this name. */
  void MoveTo(const std::filesystem::path & path);
  void TakeBack(const std::filesystem::path & path) const;

private:
  bool IsFolder() const { return m_Extension == "/"; }
  std::filesystem::path GetFile(std::size_t z) const;
  std::uint64_t ComputeChecksum(const float * voxels) const;
  void StopReserving();

  std::filesystem::path m_Workspace;
  /** Without an extension, so that nothing takes it for a result. */
  std::filesystem::path m_Path;
  std::string m_Extension;
  VolumeHeader m_Header;
  itk::Size<3> m_Size;
  std::size_t m_SliceBytes;
  SliceOffsets m_Offsets;
  std::atomic<std::size_t> m_ReservedSlices{ 0 };
  std::atomic<bool> m_Stops{ false };
  std::future<void> m_Reserving;
};

} // namespace lamino
