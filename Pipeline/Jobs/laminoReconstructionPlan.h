#pragma once

#include "laminoReconstructor.h"
#include "laminoRecord.h"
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
  /** The first three outlive it. An unknown centre is taken to be the middle. */
  ReconstructionPlan(const ReconstructionOptions & given,
                     const CorrectedScan & scanViews,
                     const Reconstructor & chosen,
                     Findings found);

  /** Whether only blank views can still change it. */
  bool IsFinal() const { return !options.IsAxisOpen() && (!needsSurvey || findings.sample); }
  /** Whether the views are resampled before they are filtered, and the trajectory that they then have. */
  bool Resamples() const { return algorithm.weighsViews && weights.rectification; }
  const Trajectory & GetFiltered() const { return Resamples() ? weights.rectification->trajectory : trajectory; }
  /** How far from the axis the views measure all points at a height. */
  double FindMeasuredRadius(double height) const;
  /** The rows of the filtered views that some of the grid's voxels need. */
  itk::ImageRegion<3> FindRows(const itk::ImageRegion<3> & voxels) const
  {
    return CropToNeededRows(GetFiltered().stack, matrices, voxels, options.raysPerVoxel);
  }
  std::size_t CountSlices() const
  {
    return std::max(grid->GetLargestPossibleRegion().GetSize(2), algorithm.labels.size());
  }

  const ReconstructionOptions & options;
  const CorrectedScan & views;
  const Reconstructor & algorithm;
  Findings findings;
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
  /** From its voxels to the filtered views. */
  std::vector<ViewMatrix> matrices;
  /** Whatever makes the result doubtful, in whole sentences. */
  std::vector<std::string> warnings;
  std::string record;
  /** The record without the warnings, some of which only turn up on the way. */
  std::string settings;

private:
  double ChooseHeight() const;
  void WriteRecord(const Lengths & voxelSize, const Lengths & offset);
  void RecordField(Record & text) const;
  void ListWarnings();
};

} // namespace lamino
