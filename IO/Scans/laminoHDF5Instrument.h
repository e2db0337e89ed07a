// What NXtomo and Data Exchange files state about the instrument. docs/scans.md lists the datasets.
#pragma once

#include "laminoHDF5Layout.h"
#include "laminoHDF5Values.h"
#include "laminoScanContents.h"

namespace lamino
{

/** The sorted contents of an HDF5 file, while its statements are added to them. */
struct HDF5ScanParts
{
  /** The path of the first of `names` around the frames, or at a path from the root. Empty without any. */
  std::string Find(const std::vector<const char *> & names) const { return FindNear(file, data, names); }
  std::optional<HDF5Object> FindDataset(const std::vector<const char *> & names) const
  {
    return file.FindDataset(Find(names));
  }
  std::string FindWord(const std::vector<const char *> & names) const { return ReadWord(file, Find(names)); }

  const HDF5Object & file;
  /** The path of the frames. */
  std::filesystem::path data;
  const ScanOptions & options;
  ScanContents & contents;
};

/** Does what a scan can do without, and puts its failure on `list`. */
void Tolerate(std::vector<std::string> & list, const char * consequence, const std::function<void()> & step);

/** Whether x is the beam and z is up, as in ESRF's files before NXtomo 2. In NeXus's own system, z is the beam and y is
 * up. Empty if the entry does not say. */
std::optional<bool> StatesEsrfAxes(const HDF5ScanParts & parts);

/** The pixel size, flips, distances, energy, limits of the detector and hints about the axis. */
void AddInstrument(const HDF5ScanParts & parts);

/** When each frame was taken and what was logged with it: exposure times, currents and the sample's translations. */
void AddAcquisitionLog(const HDF5ScanParts & parts);

/** Gives a dataset's value in each view, or none. Throws if its values belong to no frames. */
using ViewValueReader = std::function<std::vector<double>(const HDF5Object &)>;

/** The sample's translations. AddAcquisitionLog() calls it. */
void AddSampleStage(const HDF5ScanParts & parts, const ViewValueReader & readViews);

} // namespace lamino
