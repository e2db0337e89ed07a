#pragma once

#include "laminoLinearOperator.h"
#include "laminoProgress.h"
#include "laminoScanAlignment.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** docs/iterative.md describes each. */
struct ProjectionOptions
{
  std::string volume;
  /** Ends in .h5 or .hdf5. */
  std::string output;
  bool overwrite = false;
  /** The default centre is the middle. */
  AxisOptions axis;
  BeamOptions beam;
  /** The default is a full turn. */
  AngleOptions angles;
  std::optional<std::size_t> views;
  std::optional<std::size_t> width;
  std::optional<std::size_t> height;
  /** A column's width in the volume's unit, and a row's height if it differs from that. */
  std::optional<double> pixelSize;
  std::optional<double> pixelHeight;
  std::size_t raysPerDetector = 0;
};

/** The operator of those options for `volume`'s grid. Their volume and output are not used. */
LinearOperator::Pointer MakeProjector(const Device::Pointer & device,
                                      const ProjectionOptions & options,
                                      const itk::ImageBase<3> & volume);

/** Writes a volume's line integrals as a Data Exchange scan, as `lamino project` does. Gives its columns, rows and
 * views. */
itk::Size<3> ProjectFile(const ProjectionOptions & options,
                         const Device::Pointer & device,
                         const ProgressCallback & progress = {});

} // namespace lamino
#pragma GCC visibility pop
