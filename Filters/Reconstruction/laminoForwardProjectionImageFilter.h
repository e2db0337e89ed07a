#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoGeometry.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** The line integrals through a volume, by Joseph's method (IEEE Trans. Med. Imaging 1, 192, 1982): the sum of one
 * bilinear sample in each plane of voxels that a ray crosses, times the ray's length from one plane to the next.
 *
 * The whole volume must fit on the device twice. The output can be streamed. */
class ForwardProjectionImageFilter : public DeviceImageFilter<VolumeImage, ProjectionImage>
{
public:
  laminoObjectMacro(ForwardProjectionImageFilter, DeviceImageFilter);

  itkSetInputMacro(Geometry, Geometry);
  itkGetInputMacro(Geometry, Geometry);

  /** Columns and rows. Required. */
  itkSetMacro(DetectorSize, itk::Size<2>);
  itkGetConstMacro(DetectorSize, itk::Size<2>);

  /** In the volume's unit. The default is 1. */
  itkSetMacro(PixelSize, double);
  itkGetConstMacro(PixelSize, double);
  /** For pixels that are not square, of which that is then the width. */
  laminoSetMacro(PixelHeight, std::optional<double>);

  /** Each pixel is the mean of this many rays along each of its axes, up to 16. The default of 0 takes as many as the
   * pixel covers voxels. */
  itkSetMacro(RaysPerDetector, std::size_t);
  itkGetConstMacro(RaysPerDetector, std::size_t);

protected:
  ForwardProjectionImageFilter();

  void VerifyInputInformation() const override {}
  void GenerateOutputInformation() override;
  void GenerateInputRequestedRegion() override;
  void GenerateData() override;

private:
  itk::Size<2> m_DetectorSize{ { 0, 0 } };
  double m_PixelSize = 1;
  std::optional<double> m_PixelHeight;
  std::size_t m_RaysPerDetector = 0;
};

} // namespace lamino
#pragma GCC visibility pop
