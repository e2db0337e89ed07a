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

/** Blank views, as in an aborted scan, show only once they are read. The job then needs a new plan. */
struct BlankViewsFound
{
  std::set<std::size_t> views;
};

/** What the views themselves have shown so far. */
struct Findings
{
  /** Throws BlankViewsFound if any of these is news. */
  void ExpectBlank(const std::set<std::size_t> & views) const;

  /** Empty until they are surveyed. */
  std::optional<SampleExtent> sample;
  /** They are left out. */
  std::set<std::size_t> blankViews;
  /** Of the search for the axis, and of the pixels. */
  std::vector<std::string> warnings;
};

/** What options come to for one scan, with every default filled in. */
struct ReconstructionPlan
{
  /** An unknown centre is taken to be the middle. */
  ReconstructionPlan(const ReconstructionOptions & options, const CorrectedScan & views, const Findings & found);

  /** The geometry for one of a sweep's values. */
  Geometry::Pointer MakeGeometry(const CorrectedScan & views, std::size_t index) const;

  /** The job as one ITK filter on `views`. `sources` gets what must live as long as it does. */
  ReconstructionImageFilter::Pointer MakeFilter(const ReconstructionOptions & options,
                                                const CorrectedScan & views,
                                                std::vector<itk::ProcessObject::Pointer> & sources) const;

  /** The rows of `views` that some of the grid's voxels need. */
  itk::ImageRegion<3> FindRows(const ReconstructionOptions & options,
                               const CorrectedScan & views,
                               const itk::ImageRegion<3> & voxels) const;

  Findings findings;
  /** In stored pixels or radians. Its count is 0 without a sweep. */
  SweepRange sweep;
  /** In stored pixels. A sweep of centres has its middle one here. */
  double center;
  double centerRow;
  Geometry::Pointer geometry;
  ViewWeights weights;
  /** Whether the result can depend on where the sample lies. */
  bool needsSurvey = false;
  /** For a sweep, that of one slice. */
  VolumeImage::Pointer grid;
  /** Whether the default volume had to follow the sample along z. */
  bool followsSample = false;
  std::vector<ViewMatrix> matrices;
  /** Whatever makes the result doubtful, in whole sentences. */
  std::vector<std::string> warnings;
  std::string record;
  /** The record without the warnings, some of which only turn up on the way. */
  std::string settings;

private:
  void ListWarnings(const CorrectedScan & views);
};

} // namespace lamino
