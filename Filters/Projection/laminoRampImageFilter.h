#pragma once

#include "laminoGeometry.h"
#include "laminoInPlaceDeviceImageFilter.h"
#include "laminoRampResponse.h"

#include <optional>

#pragma GCC visibility push(default)
namespace lamino
{

struct PartnerWeights;

/** Convolves line integrals with the band-limited ramp (Ram-Lak): along rows, or under roll along the turned rows.
 *
 * Its taps are 1/4 at lag 0, -1 / (pi * n)^2 at odd lags n and 0 at even ones, divided by the pixel size, so the result
 * is per unit of the input's spacing. The window multiplies their spectrum. Views are padded with their edge values. */
class RampImageFilter : public InPlaceDeviceImageFilter<ProjectionImage>
{
public:
  laminoObjectMacro(RampImageFilter, InPlaceDeviceImageFilter);
  using Superclass = InPlaceDeviceImageFilter<ProjectionImage>;

  laminoSetMacro(Window, RampWindow);
  itkGetConstMacro(Window, RampWindow);

  /** The geometry's roll, in radians. */
  itkSetMacro(Roll, double);
  itkGetConstMacro(Roll, double);

  /** A factor for each view. Empty, the default, means 1. */
  laminoSetMacro(ViewWeights, std::vector<double>);

  /** Fills the missing wedges of a tilted turn. */
  void SetPartnerWeights(const PartnerWeights & weights);

  /** The input is that of OverlapWeightImageFilter, whose rows need not be padded to a power of two. */
  itkSetMacro(InputIsWidened, bool);

protected:
  RampImageFilter() = default;

  void VerifyInputInformation() const override;
  void GenerateOutputInformation() override;
  void EnlargeOutputRequestedRegion(itk::DataObject * output) override;
  void GenerateData() override;

private:
  /** Whether one transform covers a view, and not a row. */
  bool SpansRows() const { return m_Roll != 0 || m_Partners; }
  std::array<std::size_t, 2> GetPlaneSize() const;

  RampWindow m_Window = RampWindow::Ramp;
  double m_Roll = 0;
  std::vector<double> m_ViewWeights;
  std::shared_ptr<const PartnerWeights> m_Partners;
  bool m_InputIsWidened = false;
  std::optional<RampResponse> m_Response;
};

} // namespace lamino
#pragma GCC visibility pop
