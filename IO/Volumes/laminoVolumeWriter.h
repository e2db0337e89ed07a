#pragma once

#include "laminoGeometry.h"
#include "laminoPendingOutput.h"

#include <atomic>
#include <mutex>

#pragma GCC visibility push(default)
namespace lamino
{

class Preview;
class UnfinishedVolume;

/** What a volume's spacing and origin are measured in. */
enum class LengthUnit
{
  Pixel,
  Millimetre
};

/** Writes a float volume in the format that its name asks for: .h5, .tif, a folder of TIFF slices (a name that ends
 * in a slash), .nrrd, .mha or .nii. The output appears under that name only when it is complete. */
class VolumeWriter
{
public:
  struct Options
  {
    std::string fileName;
    /** A PNG of three orthogonal slices, if not empty. */
    std::string previewName;
    bool overwrite = false;
    LengthUnit unit = LengthUnit::Millimetre;
    /** How the volume was made. See laminoRecord.h. */
    std::string record = {};
    /** With one for each slice, the preview is a contact sheet. */
    std::vector<std::string> sliceLabels = {};
    /** It only adds slices to the volume that another process has begun and will commit. */
    bool isGuest = false;
  };

  static bool IsVolumeName(const std::string & fileName);

  /** Checks the names, the format's limits and the room on the disk, before any voxel is computed. */
  VolumeWriter(const Options & options, const itk::ImageBase<3> & grid);
  ~VolumeWriter();

  /** Requests `volume`, which has the grid's size, from its pipeline in slabs of at most `slicesPerSlab`. */
  void Write(VolumeImage * volume, std::size_t slicesPerSlab);

  /** In place of Write(). With `resumes` it keeps the sound slices that an interrupted run left, and throws if that had
   * another `origin`. Unless that is empty, written slices outlast this object. */
  void Begin(const std::string & origin, bool resumes);

  /** After Begin(), in any order. Several threads may write different slices. */
  void WriteSlice(std::size_t z, const float * voxels);

  /** Where that slice goes, for a volume in memory, and else null. WriteSlice() then need not copy it. */
  float * LocateSlice(std::size_t z) const
  {
    return m_Voxels != nullptr ? m_Voxels + z * m_Size[0] * m_Size[1] : nullptr;
  }

  bool HasSlice(std::size_t z) const { return m_HasSlice[z]; }

  /** How many slices an interruption would leave to resume from. */
  std::size_t CountKeptSlices() const;

  /** Takes all slices that this writer lacks as written by its guests. */
  void AdoptSlices();

  /** Gives the written volume and preview their names. Without this call no output appears. */
  void Commit();

private:
  void Resume();
  void CommitFile();

  std::string m_Name;
  itk::Size<3> m_Size;
  /** For a volume in memory, in place of the output and the unfinished volume. */
  std::function<float *()> m_Receive;
  float * m_Voxels = nullptr;
  /** A guest has none. */
  std::optional<PendingOutput> m_Output;
  std::unique_ptr<Preview> m_Preview;
  std::unique_ptr<UnfinishedVolume> m_Volume;
  std::vector<std::atomic<bool>> m_HasSlice;
  bool m_KeepsSlices = false;
  std::once_flag m_FirstSlice;
};

} // namespace lamino
#pragma GCC visibility pop
