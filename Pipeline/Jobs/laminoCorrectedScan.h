#pragma once

#include "laminoProgress.h"
#include "laminoRingRemovalImageFilter.h"
#include "laminoScan.h"

#include <set>

#pragma GCC visibility push(default)
namespace lamino
{

class BinningImageFilter;
class StageMotion;
struct Correction;

/** docs/corrections.md describes each. */
struct CorrectionOptions
{
  /** The views need no flats and darks. */
  bool lineIntegrals = false;
  /** The views are divided by their flats already. */
  bool transmission = false;
  std::optional<double> zingerThreshold;
  std::size_t bin = 1;
  std::optional<RingMethod> rings;
  /** Paganin's filter needs the pixel size and all three, in keV and millimetres. The scan may state the last two. */
  std::optional<double> deltaOverBeta;
  std::optional<double> energy;
  std::optional<double> propagationDistance;
};

/** The bytes that a CorrectedScan takes at most for a batch, apart from its output. */
struct CorrectionNeeds
{
  std::size_t device;
  /** While the flats are averaged and the rings found. */
  std::size_t deviceAtFirst;
  std::size_t largestBuffer;
  /** Apart from the views that are read. */
  std::size_t host;
  /** What is read of one view, as floats. */
  std::size_t readPerView;
};

/** The pipeline from a scan's files to clean line integrals. */
class CorrectedScan
{
public:
  /** Checks the files and the options, and a few frames against both. It needs no device. */
  CorrectedScan(const ScanOptions & scan, const CorrectionOptions & corrections);

  /** Another pipeline on the same open files, as for a second device. */
  CorrectedScan(const CorrectedScan & other);
  /** Likewise, for a glance at every `step`th view. It leaves out the corrections that only remove blemishes. */
  CorrectedScan(const CorrectedScan & other, std::size_t step);
  CorrectedScan & operator=(const CorrectedScan &) = delete;
  ~CorrectedScan();

  const Scan & GetScan() const { return m_Scan; }
  const ScanOptions & GetScanOptions() const { return m_Scan.GetOptions(); }
  const CorrectionOptions & GetCorrectionOptions() const { return m_Options; }

  /** Those of the chosen views, if the options name any. */
  const std::optional<ViewVectors> & GetVectors() const { return m_Vectors; }

  /** Those of all stored views, in stored pixels, or none. MakeGeometry() adds the sample's translations to them. */
  const std::vector<Shift> & GetShifts() const { return m_Shifts; }
  /** The total, which replaces the translations too. */
  void SetShifts(std::vector<Shift> shifts);
  /** What must be added to the translations to give `total`. The angles are in radians. */
  std::vector<Shift> SubtractTranslations(std::vector<Shift> total, double tilt, double roll) const;
  /** What the file states about the sample's stage. */
  const StageMotion & GetStage() const { return *m_Stage; }
  /** In radians, of the chosen views. */
  const std::vector<double> & GetAngles() const { return m_Angles; }

  /** Streams. Its information is up to date. */
  ProjectionImage * GetOutput() const { return m_Output; }

  void SetDevice(const Device::Pointer & device);

  /** Starts to read what this region of the output needs. That needs no device. */
  void StartReading(const ProjectionImage::RegionType & region);
  BackgroundReader & GetReader() const { return *m_Reader; }

  /** For batches of this many of the output's rows and views. */
  CorrectionNeeds EstimateNeeds(const DeviceInfo & device, std::size_t rows, std::size_t views) const;

  /** The filter that uploads the views. */
  itk::ProcessObject & GetFirstFilter() const { return *m_FirstFilter; }

  /** Whether a correction, such as ring removal, reads all views first. `progress` follows that, in place of any
   * earlier one. */
  bool HasOwnPass() const;
  void ObserveOwnPass(const ProgressCallback & progress);

  /** A geometry for the output, with the scan's angles. The centre is in pixels of the detector as stored. */
  Geometry::Pointer MakeGeometry(double tilt, double roll, double center, double centerRow) const;

  /** The middle column (axis 0) or row (axis 1) of the detector as stored. */
  double GetStoredMiddle(unsigned int axis) const;

  /** What was used of the files, and what else is worth knowing about them, in whole sentences. */
  std::vector<std::string> GetNotes() const;

  /** Whatever in the files or the detector makes the result doubtful, likewise. */
  std::vector<std::string> GetWarnings() const { return m_Warnings; }

  /** The stored column at which the file's motors put the axis. It is only a hint, and may be far off. */
  std::optional<double> GetCenterHint() const;

  /** Whether the file says that the axis lies near an edge of the detector. */
  bool StatesHalfAcquisition() const;

  /** Stored pixels per column (axis 0) or row (axis 1) of the output. */
  double GetBinning(unsigned int axis) const;
  /** The stored column of one of the output's. */
  double ToStoredColumn(double column) const;

  BadPixelReport GetBadPixelReport() const;

  /** Empty unless a whole job's `report` has many more bad pixels than the first look at the files showed. */
  std::string WarnOfBadPixels(const BadPixelReport & report) const;

  /** Among the pixels that were read so far. Throws if all views are blank. */
  std::set<std::size_t> FindBlankViews() const;

private:
  void Connect();
  template <typename TPixel>
  void AddFlatField();
  ViewVectors ReadChosenVectors() const;

  template <typename TFilter>
  void Append(const itk::SmartPointer<TFilter> & filter);

  CorrectionOptions m_Options;
  Scan m_Scan;
  std::vector<double> m_Angles;
  std::optional<ViewVectors> m_Vectors;
  std::vector<Shift> m_Shifts;
  bool m_AreShiftsTotal = false;
  std::shared_ptr<const StageMotion> m_Stage;
  std::vector<std::string> m_Warnings;
  double m_SampledBadShare = 0;
  bool m_IsGlance = false;
  /** What is read of the detector, and the bytes of a pixel on its way to the device. */
  itk::ImageRegion<2> m_Window;
  std::size_t m_PixelBytes = 0;
  std::vector<itk::ProcessObject::Pointer> m_Sources;
  BackgroundReader * m_Reader = nullptr;
  itk::ProcessObject * m_FirstFilter = nullptr;
  std::vector<std::function<void(const Device::Pointer &)>> m_DeviceSetters;
  std::function<BadPixelReport()> m_Report;
  const BinningImageFilter * m_Binning = nullptr;
  std::vector<Correction> m_Corrections;
  ProjectionImage * m_Output = nullptr;
};

} // namespace lamino
#pragma GCC visibility pop
