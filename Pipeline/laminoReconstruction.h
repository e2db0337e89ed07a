#pragma once

#include "laminoReconstructionPlan.h"
#include "laminoVolumeWriter.h"

namespace lamino
{

/** A reconstruction or a sweep from file to file, as `lamino reconstruct` and `lamino sweep` run it. */
class Reconstruction
{
public:
  using Options = ReconstructionOptions;

  struct Report
  {
    /** Its blank views were left out. */
    BadPixelReport badPixels;
    /** How many parts the volume was made in, each from its own pass over the scan. */
    std::size_t slabs = 0;
    /** A sweep's sharpness at each value. */
    std::vector<double> scores;
    /** An iterative reconstruction's last iteration, its relative residual, and the hidden voxels on each side. */
    std::size_t iterations = 0;
    double residual = 0;
    std::size_t padding = 0;
  };

  /** Checks the scan, the options and the output's place. It reads no views and needs no device. */
  explicit Reconstruction(Options options);

  const CorrectedScan & GetViews() const { return m_Views; }

  /** It is final once the axis has been found. */
  const ReconstructionPlan & GetPlan() const { return *m_Plan; }

  /** Finds what the options leave open of the axis, if anything, from a pass over the scan. Run() calls it too. */
  std::optional<Alignment> FindAxis(const Device::Pointer & device, const ProgressCallback & progress = {});

  /** Can be called once. */
  Report Run(const Device::Pointer & device, const ProgressCallback & progress = {});

private:
  bool IsAxisOpen() const;
  void Prepare();

  Options m_Options;
  CorrectedScan m_Views;
  std::optional<ReconstructionPlan> m_Plan;
  std::vector<itk::ProcessObject::Pointer> m_Sources;
  ReconstructionImageFilter::Pointer m_Filter;
  std::optional<VolumeWriter> m_Writer;
};

/** A sweep's values as people read them: stored pixels or degrees. */
std::vector<std::string> LabelValues(const SweepRange & range);

} // namespace lamino
