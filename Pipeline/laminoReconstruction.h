#pragma once

#include "laminoDataExchangeScan.h"
#include "laminoDevice.h"
#include "laminoFlatFieldCorrector.h"
#include "laminoProgress.h"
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
    std::string scan;
    std::string output;
    std::string preview;
    bool overwrite = false;
    /** Required. */
    std::optional<double> tilt;
    double roll = 0;
    std::optional<double> center;
    std::optional<double> centerRow;
    std::optional<itk::Size<3>> size;
    Lengths offset{ { 0, 0, 0 } };
    Lengths voxelSize{ { 1, 1, 1 } };
    /** In millimetres. */
    std::optional<double> pixelSize;
    RampWindow window = RampWindow::Ramp;
    bool lineIntegrals = false;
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

  const DataExchangeScan & GetScan() const { return m_Scan; }
  const VolumeImage & GetVolumeGrid() const { return *m_Grid; }
  bool UsesDarks() const { return m_Darks.IsNotNull(); }

  /** Can be called once. */
  Report Run(const Device::Pointer & device, const ProgressCallback & progress = {});

private:
  template <typename TPixel>
  Report RunAs(const Device::Pointer & device, const ProgressCallback & progress);

  std::array<double, 3> ToVolumeUnit(const Lengths & lengths) const;

  Options m_Options;
  DataExchangeScan m_Scan;
  HDF5StackSource<float>::Pointer m_Flats;
  HDF5StackSource<float>::Pointer m_Darks;
  Geometry::Pointer m_Geometry = Geometry::New();
  VolumeImage::Pointer m_Grid;
  std::optional<VolumeWriter> m_Writer;
};

} // namespace lamino
