#pragma once

#include "laminoReconstruction.h"
#include "laminoViewWeights.h"

namespace lamino
{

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

  /** The trajectories of a sweep's first and last value, or none. */
  std::vector<Trajectory> ListSweepEnds(const CorrectedScan & views) const;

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
  Trajectory trajectory;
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
  /** With a centre in columns of `views`. */
  SweepRange ConvertSweep(const CorrectedScan & views) const;
  void ListWarnings(const CorrectedScan & views);
};

} // namespace lamino
