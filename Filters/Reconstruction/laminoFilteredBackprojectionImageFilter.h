#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoGeometry.h"
#include "laminoRampResponse.h"

#include <set>

namespace lamino
{

/** Reconstructs a volume from a stack of line integrals, in attenuation per unit of the stack's spacing.
 *
 * It requests the views batch by batch, and only the rows that the requested voxels need, so the stack never has to
 * fit in memory. The requested region must fit on the device: stream a larger volume. */
class FilteredBackprojectionImageFilter : public DeviceImageFilter<ProjectionImage, VolumeImage>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(FilteredBackprojectionImageFilter);
  using Self = FilteredBackprojectionImageFilter;
  using Superclass = DeviceImageFilter<ProjectionImage, VolumeImage>;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(FilteredBackprojectionImageFilter, DeviceImageFilter);

  itkSetInputMacro(Geometry, Geometry);
  itkGetInputMacro(Geometry, Geometry);

  /** An image whose region, spacing, origin and direction the output takes, such as one from MakeVolumeGrid().
   * Without it, the output is the default volume of docs/geometry.md. */
  itkSetInputMacro(VolumeGrid, itk::ImageBase<3>);
  itkGetInputMacro(VolumeGrid, itk::ImageBase<3>);

  void SetWindow(RampWindow window);
  itkGetConstMacro(Window, RampWindow);

  /** Views to leave out, counted from the stack's first. The others share the turn as if those had not been taken. */
  void SetSkippedViews(std::set<std::size_t> views);
  const std::set<std::size_t> & GetSkippedViews() const { return m_SkippedViews; }

  /** GenerateData() makes its own requests, batch by batch. */
  void PropagateRequestedRegion(itk::DataObject * /*output*/) override {}

protected:
  FilteredBackprojectionImageFilter();
  ~FilteredBackprojectionImageFilter() override = default;

  void VerifyInputInformation() const override;
  void GenerateOutputInformation() override;
  void UpdateInputs() override {}
  void GenerateData() override;

private:
  RampWindow m_Window = RampWindow::Ramp;
  std::set<std::size_t> m_SkippedViews;
};

} // namespace lamino
