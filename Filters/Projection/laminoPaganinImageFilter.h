#pragma once

#include "laminoGeometry.h"
#include "laminoInPlaceDeviceImageFilter.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Single-distance phase retrieval for a sample of one material (Paganin et al. 2002), on a stack of line integrals
 * whose spacing is in millimetres.
 *
 * It divides the spectrum of each view's transmission by 1 + pi * wavelength * distance * delta / beta * f^2, with f in
 * cycles per length. The result is again a line integral of attenuation. Views are continued by their edge values. */
class PaganinImageFilter : public InPlaceDeviceImageFilter<ProjectionImage>
{
public:
  laminoObjectMacro(PaganinImageFilter, InPlaceDeviceImageFilter);

  /** All three are required. */
  itkSetMacro(DeltaOverBeta, double);
  itkGetConstMacro(DeltaOverBeta, double);

  /** In keV. */
  itkSetMacro(Energy, double);
  itkGetConstMacro(Energy, double);

  /** From the sample to the detector, in millimetres. */
  itkSetMacro(PropagationDistance, double);
  itkGetConstMacro(PropagationDistance, double);

  /** Of a cone beam, from the sample to the detector. By Fresnel's scaling theorem, it divides both the distance and
   * the pixel size. The default is 1. */
  itkSetMacro(Magnification, double);
  itkGetConstMacro(Magnification, double);

  /** From how many pixels away the result takes anything that matters. */
  std::size_t GetReach(double pixelSize) const;

protected:
  PaganinImageFilter() = default;

  void VerifyInputInformation() const override;
  void EnlargeOutputRequestedRegion(itk::DataObject * output) override;
  void GenerateData() override;

private:
  /** Of the wave that the filter halves, in millimetres on the detector. */
  double GetHalvedPeriod() const;

  double m_DeltaOverBeta = 0;
  double m_Energy = 0;
  double m_PropagationDistance = 0;
  double m_Magnification = 1;
};

} // namespace lamino
#pragma GCC visibility pop
