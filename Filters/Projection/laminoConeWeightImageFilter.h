#pragma once

#include "laminoGeometry.h"
#include "laminoInPlaceDeviceImageFilter.h"

#include <set>

#pragma GCC visibility push(default)
namespace lamino
{

/** The weights that FDK applies before its ramp (Feldkamp, Davis and Kress 1984).
 *
 * A pixel at the distance r from the central ray is multiplied by M * D / sqrt(D^2 + r^2), with the magnification M and
 * the source-to-detector distance D. Less than a full turn also gets Parker's weights (1982). */
class ConeWeightImageFilter : public InPlaceDeviceImageFilter<ProjectionImage>
{
public:
  laminoObjectMacro(ConeWeightImageFilter, InPlaceDeviceImageFilter);

  /** It has a cone beam. */
  itkSetInputMacro(Geometry, Geometry);
  itkGetInputMacro(Geometry, Geometry);

  /** Views that count as not taken, from the stack's first. */
  laminoSetMacro(SkippedViews, std::set<std::size_t>);

  /** When off, a scan with a missing wedge gets no Parker's weights either. On by default. */
  itkSetMacro(WeighsShortScans, bool);

protected:
  ConeWeightImageFilter();

  void VerifyInputInformation() const override;
  void GenerateData() override;

private:
  std::set<std::size_t> m_SkippedViews;
  bool m_WeighsShortScans = true;
};

} // namespace lamino
#pragma GCC visibility pop
