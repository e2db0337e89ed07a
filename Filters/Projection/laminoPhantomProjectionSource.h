#pragma once

#include "laminoGeometry.h"
#include "laminoMacros.h"
#include "laminoPhantom.h"
#include "laminoVolumeGrid.h"

#include <itkImageSource.h>

#pragma GCC visibility push(default)
namespace lamino
{

/** The exact line integrals of a phantom, one ray per pixel, on a detector with pixels of size 1: each pixel is
 * the sum over the shapes of attenuation * the length of the ray inside the shape.
 *
 * It traces rays on the host in double and does not use the geometry's matrices, so it can check the projectors. */
class PhantomProjectionSource : public itk::ImageSource<ProjectionImage>
{
public:
  laminoObjectMacro(PhantomProjectionSource, ImageSource);

  /** It has an orbit without a centre slope, and its detector faces the beam. */
  itkSetInputMacro(Geometry, Geometry);
  itkGetInputMacro(Geometry, Geometry);

  laminoSetMacro(Phantom, Phantom);

  /** Turns the phantom about the origin, as MakeVolumeGrid() turns a grid. */
  laminoSetMacro(Rotation, Rotation);

  /** Columns and rows. */
  itkSetMacro(DetectorSize, itk::Size<2>);

protected:
  PhantomProjectionSource();

  void GenerateOutputInformation() override;
  void DynamicThreadedGenerateData(const ProjectionImage::RegionType & region) override;

private:
  Phantom m_Phantom;
  Rotation m_Rotation{};
  itk::Size<2> m_DetectorSize{ { 0, 0 } };
};

} // namespace lamino
#pragma GCC visibility pop
