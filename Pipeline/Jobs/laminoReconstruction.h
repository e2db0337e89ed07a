#pragma once

#include "laminoRanks.h"
#include "laminoScanAlignment.h"
#include "laminoSolverOptions.h"
#include "laminoSweepImageFilter.h"
#include "laminoVolumeGrid.h"
#include "laminoVolumeWriter.h"

#pragma GCC visibility push(default)
namespace lamino
{

class ReconstructionJob;

/** Lengths in detector pixels or millimetres. */
struct Lengths
{
  /** In millimetres with a pixel size, and else in pixels. */
  std::array<double, 3> ToVolumeUnit(const std::optional<double> & pixelSize) const;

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

/** An iterative reconstruction's options and files. docs/iterative.md describes each. */
struct IterationOptions
{
  SolverOptions solver;
  std::string initial;
  std::string volumeMask;
  std::string sinogramMask;
  std::optional<std::size_t> padding;
  /** Optional, and called on another thread. Both get the packed voxels so far, and their size. The prior is that of
   * IterativeReconstructionImageFilter. The observer also gets the iteration and its residual, and returns false to
   * stop. */
  std::function<Buffer(const Buffer &, const itk::Size<3> &)> prior = {};
  std::function<bool(const Buffer &, const itk::Size<3> &, std::size_t, double)> observe = {};
};

/** docs/options.md describes each. */
struct ReconstructionOptions
{
  /** Whether the centre is yet to be found, and whether that or anything else is. */
  bool IsCenterOpen() const;
  bool IsAxisOpen() const { return IsCenterOpen() || axis.motion || axis.level; }
  /** The given one, or else the default. */
  Lengths ChooseVoxelSize(double magnification) const;

  ScanOptions scan;
  CorrectionOptions corrections;
  AxisOptions axis;
  std::optional<itk::Size<3>> size;
  std::optional<Lengths> offset;
  std::optional<Lengths> voxelSize;
  /** `axis.level` replaces the first two. */
  Rotation rotation{};
  /** The default size is at least this many pixels deep, which `axis.level` sets for the layers that it finds. */
  std::optional<double> leastDepth;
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

/** The steps of a reconstruction, which follow one another, and from Reading on the stages that overlap. */
enum class Stage
{
  OpeningScan,
  StartingDevices,
  FindingAxis,
  FindingSample,
  Preparing,
  Reconstructing,
  Finishing,
  Reading,
  Correcting,
  Filtering,
  Backprojecting,
  Downloading,
  Writing
};

/** What a device has made of a reconstruction. */
struct WorkReport
{
  BadPixelReport badPixels;
  /** How often the scan was read for the slices. */
  std::size_t passes = 0;
  /** A sweep's sharpness at each value. */
  std::vector<double> scores;
  /** An iterative reconstruction's last iteration, its relative residual, and the hidden voxels on each side. */
  std::size_t iterations = 0;
  double residual = 0;
  std::size_t padding = 0;
  /** The voxels of all that it modelled. */
  itk::Size<3> modelledSize{};
};

/** A reconstruction or a sweep from file to file, as `lamino reconstruct` and `lamino sweep` run it. */
class Reconstruction
{
public:
  using Options = ReconstructionOptions;

  /** This process's. Sweeps and solvers use only the first. */
  using Devices = std::vector<Device::Pointer>;

  /** Its counts are sums over all devices and ranks. */
  struct Report : WorkReport
  {
    /** The name of each device of each rank, and the slices that it made. */
    std::vector<std::pair<std::string, std::size_t>> shares;
    /** Those that an interrupted run had made. */
    std::size_t resumedSlices = 0;
    /** Of this process. */
    std::map<Stage, double> seconds;
    /** Whatever makes the result doubtful, in whole sentences. */
    std::vector<std::string> warnings;
  };

  /** Checks the scan, the options and the output's place. It needs no device, and starts to read the first views, so
   * open the devices after it. */
  explicit Reconstruction(Options options);

  /** Finds what the options leave open of the axis, if anything, from a pass over the scan, and then where the sample
   * lies. Run() calls it too. */
  std::optional<Alignment> FindAxis(const Devices & devices, const ProgressCallback & progress = {});

  /** Can be called once. `progress` is called on this thread only. */
  Report Run(const Devices & devices, const ProgressCallback & progress = {});

  /** After a failure, how many slices are left for `resume`. */
  std::size_t CountKeptSlices() const;

private:
  std::shared_ptr<ReconstructionJob> m_Job;
};

} // namespace lamino
#pragma GCC visibility pop
