#pragma once

#include "laminoReconstructionImageFilter.h"
#include "laminoSolverOptions.h"

#pragma GCC visibility push(default)
namespace lamino
{

struct GridProblem;
struct RayGrid;
struct SolverDomain;

/** Reconstructs a volume by SIRT, SART, CGLS or total variation, in any geometry. See docs/iterative.md.
 *
 * It also models the parts of the sample that the volume's rays cross outside it. It invokes itk::InitializeEvent once
 * it has read the views, and itk::IterationEvent after each iteration. The whole problem must fit on the device. */
class IterativeReconstructionImageFilter : public ReconstructionImageFilter
{
public:
  laminoObjectMacro(IterativeReconstructionImageFilter, ReconstructionImageFilter);

  laminoSetMacro(Options, SolverOptions);
  const SolverOptions & GetOptions() const { return m_Options; }

  /** These two have the output's size, and are taken voxel for voxel. Where the mask is 0, voxels keep their start
   * value. */
  itkSetInputMacro(InitialVolume, VolumeImage);
  itkGetInputMacro(InitialVolume, VolumeImage);
  itkSetInputMacro(VolumeMask, VolumeImage);
  itkGetInputMacro(VolumeMask, VolumeImage);

  /** It has the stack's region. Where it is 0, rays have no effect. */
  itkSetInputMacro(SinogramMask, ProjectionImage);
  itkGetInputMacro(SinogramMask, ProjectionImage);

  /** Voxels on each side of x and y that are solved for and then dropped. Unset, there are some if the views show that
   * the sample is wider than the volume. With 0, nothing outside the volume is modelled. */
  laminoSetMacro(Padding, std::optional<std::size_t>);

  /** Gets a copy of the output's voxels so far, packed, and gives as many to go on from. That makes any denoiser a
   * prior (Venkatakrishnan et al., GlobalSIP 2013). It comes last in each iteration, and CGLS takes none. */
  using Prior = std::function<Buffer(const Buffer &)>;
  laminoSetMacro(Prior, Prior);

  /** During an itk::IterationEvent, a copy of those voxels, and a way to make that iteration the last. */
  Buffer CopyEstimate() const;
  void StopIterating() { m_GoesOn = false; }

  /** Of the latest iteration: its number from 1, and the norm of its residual over that of the data. */
  itkGetConstMacro(Iteration, std::size_t);
  itkGetConstMacro(Residual, double);

  /** The most hidden voxels on a side of x and y, and the size in voxels of all that was modelled. */
  itkGetConstMacro(UsedPadding, std::size_t);
  itkGetConstMacro(ModelledSize, itk::Size<3>);

protected:
  IterativeReconstructionImageFilter() = default;

  void VerifyInputInformation() const override;
  void GenerateOutputInformation() override;
  void GenerateData() override;

private:
  void VerifyRoom(const GridProblem & problem, double extraBytes) const;
  Buffer Gather(const VolumeImage * image, const itk::ImageRegion<3> & region);
  /** Skipped views are NaN. */
  Buffer GatherLineIntegrals(const itk::ImageRegion<3> & region);
  void DiscountContinuedSlices(const SolverDomain & domain, const GridProblem & problem) const;
  void SubtractSurroundings(const SolverDomain & domain, GridProblem & problem);
  /** Of each ray through a grid. */
  Buffer MeasureLengths(const RayGrid & rays) const;
  bool IsSampleWider(const GridProblem & problem) const;
  Buffer Reframe(const Buffer & voxels, const itk::ImageRegion<3> & from, const itk::ImageRegion<3> & to) const;

  SolverOptions m_Options;
  std::optional<std::size_t> m_Padding;
  Prior m_Prior;
  /** It expires with the solver's run. */
  std::weak_ptr<std::function<Buffer()>> m_CopyEstimate;
  bool m_GoesOn = true;
  std::size_t m_UsedPadding = 0;
  itk::Size<3> m_ModelledSize{};
  std::size_t m_Iteration = 0;
  double m_Residual = 0;
};

} // namespace lamino
#pragma GCC visibility pop
