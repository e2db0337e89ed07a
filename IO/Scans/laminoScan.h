#pragma once

#include "laminoExposures.h"
#include "laminoFrameSource.h"
#include "laminoScanOptions.h"

#include <set>

#pragma GCC visibility push(default)
namespace lamino
{

struct ScanContents;

/** A scan in any of the forms of docs/scans.md. Opening it checks the files against each other, and reads no views. */
class Scan
{
public:
  explicit Scan(const ScanOptions & options);
  explicit Scan(const std::string & path);

  /** Every `step`th of the chosen views, on the same open files. */
  Scan Thin(std::size_t step) const;

  const ScanOptions & GetOptions() const { return m_Options; }

  /** What the files hold, before rows, columns or views are left out. */
  const ScanContents & GetContents() const { return *m_Contents; }

  /** Columns, rows and views, likewise. */
  itk::Size<3> GetStoredSize() const;

  /** The chosen columns and rows, with the detector's own indices, and as many views as were chosen. */
  itk::ImageRegion<3> GetRegion() const;

  PixelType GetPixelType() const { return m_ChosenViews.reader->GetHeader().type; }

  /** A column's width in millimetres: at the detector in a cone beam, and else at the sample. */
  std::optional<double> GetPixelSize() const { return m_HasPixelSize ? std::optional(m_Spacing[0]) : std::nullopt; }

  /** That width and a row's height. Both are 1 without a pixel size. */
  const std::array<double, 2> & GetSpacing() const { return m_Spacing; }

  /** From the options, or else from the file if its rays diverge enough to matter. */
  std::optional<ConeBeam> GetCone() const { return m_Cone; }

  /** That of a distant source, whose beam counts as parallel. It is 1 otherwise. */
  double GetParallelMagnification() const { return m_ParallelMagnification; }

  /** The counts from which on the pixels of the views, and those of the flats and darks, are saturated. */
  std::array<double, 2> GetSaturation() const;

  /** Of the chosen views, the flats and the darks. */
  Exposures GetExposures() const;

  /** In radians, for the chosen views. Throws if there are none, if they are in doubt, or if the sample also moved
   * in other ways. CorrectedScan::MakeGeometry() follows such a sample. */
  std::vector<double> ReadAngles() const;

  /** Those of all stored views, however the sample moved. */
  std::vector<double> ReadStoredAngles() const;

  /** Those that the options give, in stored pixels, for all stored views, or none. */
  std::vector<Shift> ReadShifts() const;

  /** Sources of the chosen region, or of another window of the detector. `TPixel` is a float type, or holds every value
   * of GetPixelType(). */
  template <typename TPixel = float>
  FrameSource<TPixel>::Pointer ReadViews(const std::optional<itk::ImageRegion<2>> & window = {}) const
  {
    return FrameSource<TPixel>::New({ m_ChosenViews }, window.value_or(m_Window), m_Spacing);
  }

  /** Null when the scan has none. */
  FrameSource<float>::Pointer ReadFlats(const std::optional<itk::ImageRegion<2>> & window = {}) const;
  FrameSource<float>::Pointer ReadDarks(const std::optional<itk::ImageRegion<2>> & window = {}) const;

  /** When each flat was taken, in chosen views since the first. */
  std::vector<double> GetFlatTimes() const;

  /** With the folders and patterns that the options name. */
  std::set<std::filesystem::path> ListFiles() const;

  /** How many views are decoded together. */
  std::size_t GetChunkFrames() const { return m_ChosenViews.reader->GetHeader().chunkFrames; }

  /** What formats that can only be read whole hold in memory. */
  std::size_t GetResidentBytes() const;

  /** Whether writing `path` would replace a file of this scan. */
  bool UsesFile(const std::filesystem::path & path) const;

  /** Throws if it would. */
  void VerifyNotReplacedBy(const std::string & output) const;

private:
  void VerifyFrames() const;
  void ChoosePixelSize();
  void ChooseBeam();
  void UseAirAsFlat();

  ScanOptions m_Options;
  /** Copies share it. Only the constructor changes it. */
  std::shared_ptr<ScanContents> m_Contents;
  itk::ImageRegion<2> m_Window;
  Frames m_ChosenViews;
  bool m_HasPixelSize = false;
  std::array<double, 2> m_Spacing{ 1, 1 };
  std::optional<ConeBeam> m_Cone;
  double m_ParallelMagnification = 1;
  Exposures m_Exposures;
};

} // namespace lamino
#pragma GCC visibility pop
