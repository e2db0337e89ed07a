#pragma once

#include "laminoGeometry.h"
#include "laminoInPlaceDeviceImageFilter.h"

namespace lamino
{

/** Adds to each voxel of the input volume the bilinear samples of the projections at its position in each view.
 *
 * Pixels off the detector count as zero. VolumeClearImageFilter gives a volume to start from. */
class BackprojectionImageFilter : public InPlaceDeviceImageFilter<VolumeImage>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(BackprojectionImageFilter);
  using Self = BackprojectionImageFilter;
  using Superclass = InPlaceDeviceImageFilter<VolumeImage>;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(BackprojectionImageFilter, InPlaceDeviceImageFilter);

  /** A stack with one view for each of the geometry's angles. */
  itkSetInputMacro(Projections, ProjectionImage);
  itkGetInputMacro(Projections, ProjectionImage);

  itkSetInputMacro(Geometry, Geometry);
  itkGetInputMacro(Geometry, Geometry);

  /** Adds only `count` views from `first` on, counted from the stack's start, and requests no others.
   * A count of 0, the default, means all the rest. */
  void SetViewRange(std::size_t first, std::size_t count);

protected:
  BackprojectionImageFilter();
  ~BackprojectionImageFilter() override = default;

  void VerifyInputInformation() const override;
  void GenerateInputRequestedRegion() override;
  void GenerateData() override;

private:
  std::vector<ViewMatrix> ComputeViewMatrices() const;

  std::size_t m_FirstView = 0;
  std::size_t m_ViewCount = 0;
};

} // namespace lamino
