#pragma once

#include "laminoPreview.h"
#include "laminoVolumeSink.h"

namespace lamino
{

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
  };

  static bool IsVolumeName(const std::string & fileName);

  /** Checks the names, the format's limits and the room on the disk, before any voxel is computed. */
  VolumeWriter(const Options & options, const itk::ImageBase<3> & grid);

  /** Requests `volume`, which has the grid's size, from its pipeline in slabs of at most `slicesPerSlab`. */
  void Write(VolumeImage * volume, std::size_t slicesPerSlab);

  /** Gives the written volume and preview their names. Without this call nothing is left. */
  void Commit();

private:
  itk::Size<3> m_Size;
  PendingOutput m_Output;
  std::unique_ptr<Preview> m_Preview;
  std::unique_ptr<VolumeSink> m_Sink;
};

} // namespace lamino
