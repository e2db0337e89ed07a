#pragma once

#include "laminoGeometry.h"
#include "laminoInPlaceDeviceImageFilter.h"

#include <set>

namespace lamino
{

/** The weights that FDK applies before its ramp: the cosine of each ray's angle to the central one, the magnification,
 * and for less than a full turn Parker's weights. */
class ConeWeightImageFilter : public InPlaceDeviceImageFilter<ProjectionImage>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(ConeWeightImageFilter);
  using Self = ConeWeightImageFilter;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(ConeWeightImageFilter, InPlaceDeviceImageFilter);

  /** It has a cone beam. */
  itkSetInputMacro(Geometry, Geometry);
  itkGetInputMacro(Geometry, Geometry);

  /** Views that count as not taken, from the stack's first. */
  void SetSkippedViews(std::set<std::size_t> views);

  /** When off, a scan with a missing wedge gets no Parker's weights either. On by default. */
  itkSetMacro(WeighsShortScans, bool);

protected:
  ConeWeightImageFilter();
  ~ConeWeightImageFilter() override = default;

  void VerifyInputInformation() const override;
  void GenerateData() override;

private:
  std::set<std::size_t> m_SkippedViews;
  bool m_WeighsShortScans = true;
};

} // namespace lamino
