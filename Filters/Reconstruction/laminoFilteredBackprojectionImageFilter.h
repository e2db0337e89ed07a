#pragma once

#include "laminoRampResponse.h"
#include "laminoReconstructionImageFilter.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Reconstructs a volume from a stack of line integrals, in attenuation per unit of the stack's spacing. Each voxel is
 * pi cos(tilt) times the sum, over the views, of its ramp-filtered sample times the view's share of the turn. For a
 * cone or fan beam that is FDK (Feldkamp, Davis and Kress 1984). The views pass OverlapWeightImageFilter and
 * ConeWeightImageFilter where they need them, and RampImageFilter. A detector that is pitched, yawed or stated by
 * vectors is first resampled onto one that faces the beam.
 *
 * It requests the views batch by batch, and only the rows that the requested voxels need, so the stack never has to
 * fit in memory. The requested region must fit on the device: stream a larger volume. */
class FilteredBackprojectionImageFilter : public ReconstructionImageFilter
{
public:
  laminoObjectMacro(FilteredBackprojectionImageFilter, ReconstructionImageFilter);
  using Superclass = ReconstructionImageFilter;

  laminoSetMacro(Window, RampWindow);
  itkGetConstMacro(Window, RampWindow);

  /** As in BackprojectionImageFilter. */
  itkSetMacro(RaysPerVoxelDimension, std::size_t);
  itkGetConstMacro(RaysPerVoxelDimension, std::size_t);

protected:
  FilteredBackprojectionImageFilter() = default;

  void VerifyInputInformation() const override;

  void GenerateData() override;

private:
  RampWindow m_Window = RampWindow::Ramp;
  std::size_t m_RaysPerVoxelDimension = 1;
};

} // namespace lamino
#pragma GCC visibility pop
