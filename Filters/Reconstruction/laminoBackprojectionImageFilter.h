#pragma once

#include "laminoGeometry.h"
#include "laminoInPlaceDeviceImageFilter.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Voxel-driven backprojection: out(x) = in(x) + the sum over the views i of p_i(u_i(x), v_i(x)), where p_i is view i,
 * sampled bilinearly at the position to which voxel x projects. docs/geometry.md has the formulas of u and v.
 *
 * Pixels off the detector count as zero. VolumeClearImageFilter gives a volume to start from. */
class BackprojectionImageFilter : public InPlaceDeviceImageFilter<VolumeImage>
{
public:
  laminoObjectMacro(BackprojectionImageFilter, InPlaceDeviceImageFilter);
  using Superclass = InPlaceDeviceImageFilter<VolumeImage>;

  /** A stack with one view for each of the geometry's angles. */
  itkSetInputMacro(Projections, ProjectionImage);
  itkGetInputMacro(Projections, ProjectionImage);

  itkSetInputMacro(Geometry, Geometry);
  itkGetInputMacro(Geometry, Geometry);

  /** Adds only `count` views from `first` on, counted from the stack's start, and requests no others.
   * A count of 0, the default, means all the rest. */
  void SetViewRange(std::size_t first, std::size_t count);

  /** Each voxel gets the mean of this many samples along each of its axes, up to 16. The default is 1. Voxels of two
   * pixels or more skip pixels with that, which adds noise and aliasing. */
  itkSetMacro(RaysPerVoxelDimension, std::size_t);
  itkGetConstMacro(RaysPerVoxelDimension, std::size_t);

  /** In a cone, divides each sample by the square of its depth, as FDK does. Off by default. */
  itkSetMacro(WeighsByDepth, bool);
  itkGetConstMacro(WeighsByDepth, bool);

protected:
  BackprojectionImageFilter();

  void VerifyInputInformation() const override;
  void GenerateInputRequestedRegion() override;
  void GenerateData() override;

private:
  std::vector<ViewMatrix> ComputeViewMatrices() const;

  std::size_t m_FirstView = 0;
  std::size_t m_ViewCount = 0;
  std::size_t m_RaysPerVoxelDimension = 1;
  bool m_WeighsByDepth = false;
};

} // namespace lamino
#pragma GCC visibility pop
