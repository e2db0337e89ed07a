#pragma once

#include "laminoCorrectedScan.h"
#include "laminoRampResponse.h"
#include "laminoVolumeWriter.h"

namespace lamino
{

/** A reconstruction from file to file, as `lamino reconstruct` runs it. */
class Reconstruction
{
public:
  /** Three lengths, in detector pixels or millimetres. */
  struct Lengths
  {
    std::array<double, 3> values;
    LengthUnit unit = LengthUnit::Pixel;
  };

  /** docs/command.md describes each. Angles are in radians. */
  struct Options
  {
    ScanOptions scan;
    CorrectionOptions corrections;
    std::string output;
    std::string preview;
    bool overwrite = false;
    /** Required. */
    std::optional<double> tilt;
    double roll = 0;
    std::optional<double> center;
    std::optional<double> centerRow;
    std::optional<itk::Size<3>> size;
    std::optional<Lengths> offset;
    std::optional<Lengths> voxelSize;
    RampWindow window = RampWindow::Ramp;
  };

  struct Report
  {
    /** Its blank views were left out. */
    BadPixelReport badPixels;
    /** How many parts the volume was made in, each from its own pass over the scan. */
    std::size_t slabs = 0;
  };

  /** Checks the scan, the options and the output's place. It reads no pixels and needs no device. */
  explicit Reconstruction(Options options);

  /** With every default filled in. */
  const Options & GetOptions() const { return m_Options; }
  const CorrectedScan & GetViews() const { return m_Views; }
  const VolumeImage & GetVolumeGrid() const { return *m_Grid; }

  /** Can be called once. */
  Report Run(const Device::Pointer & device, const ProgressCallback & progress = {});

private:
  std::array<double, 3> ToVolumeUnit(const Lengths & lengths) const;
  double ChooseHeight() const;
  std::string MakeRecord() const;

  Options m_Options;
  CorrectedScan m_Views;
  Geometry::Pointer m_Geometry;
  VolumeImage::Pointer m_Grid;
  std::optional<VolumeWriter> m_Writer;
};

} // namespace lamino
