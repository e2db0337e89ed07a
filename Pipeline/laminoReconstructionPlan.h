#pragma once

#include "laminoIteration.h"
#include "laminoRampResponse.h"
#include "laminoRanks.h"
#include "laminoScanAlignment.h"
#include "laminoSweepImageFilter.h"
#include "laminoVolumeLayout.h"

namespace lamino
{

/** Lengths in detector pixels or millimetres. */
struct Lengths
{
  std::array<double, 3> values;
  LengthUnit unit = LengthUnit::Pixel;
};

/** One slice for each value of a parameter, in stored pixels or radians. */
struct SweepOptions
{
  SweepParameter parameter = SweepParameter::Center;
  /** The first value, the last and the step. */
  std::array<double, 3> range{};
  /** The slice's height, in `heightUnit`. The default is the offset's. */
  std::optional<double> height;
  LengthUnit heightUnit = LengthUnit::Pixel;
};

const std::map<std::string, SweepParameter> & GetSweepParametersByName();

/** The bytes of images and working arrays that a process may hold. docs/large-scans.md has the defaults. */
struct MemoryBudget
{
  /** On each device. */
  std::optional<std::size_t> device;
  std::optional<std::size_t> host;
};

/** docs/command.md describes each. */
struct ReconstructionOptions
{
  /** Whether the centre, or more, is yet to be found. */
  bool IsAxisOpen() const;

  ScanOptions scan;
  CorrectionOptions corrections;
  AxisOptions axis;
  std::optional<itk::Size<3>> size;
  std::optional<Lengths> offset;
  std::optional<Lengths> voxelSize;
  RampWindow window = RampWindow::Ramp;
  std::size_t raysPerVoxel = 1;
  /** Without these it is filtered backprojection. */
  std::optional<IterationOptions> iteration;
  std::optional<SweepOptions> sweep;
  std::string output;
  std::string preview;
  bool overwrite = false;
  bool resume = false;
  MemoryBudget memory;
  /** Each of them makes the same calls. */
  std::shared_ptr<const Ranks> ranks = std::make_shared<Ranks>();
};

/** What options come to for one scan, with every default filled in. */
struct ReconstructionPlan
{
  /** An unknown centre is taken to be the middle. */
  ReconstructionPlan(const ReconstructionOptions & options, const CorrectedScan & views);

  /** The job as one ITK filter on `views`. `sources` gets what must live as long as it does. */
  ReconstructionImageFilter::Pointer MakeFilter(const ReconstructionOptions & options,
                                                const CorrectedScan & views,
                                                std::vector<itk::ProcessObject::Pointer> & sources) const;

  /** The rows of `views` that some of the grid's voxels need. */
  itk::ImageRegion<3> FindRows(const ReconstructionOptions & options,
                               const CorrectedScan & views,
                               const itk::ImageRegion<3> & voxels) const;

  /** In stored pixels. */
  double center;
  double centerRow;
  Geometry::Pointer geometry;
  /** For a sweep, that of one slice. */
  VolumeImage::Pointer grid;
  std::vector<ViewMatrix> matrices;
  /** In stored pixels or radians. Its count is 0 without a sweep. */
  SweepRange sweep;
  std::string record;
};

} // namespace lamino
