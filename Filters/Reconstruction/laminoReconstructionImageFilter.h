#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoSampleExtent.h"

#include <set>

#pragma GCC visibility push(default)
namespace lamino
{

struct ViewWeights;

/** The base of filters that make a volume from a stack of line integrals, in attenuation per unit of the stack's
 * spacing. They request the views themselves, batch by batch. */
class ReconstructionImageFilter : public DeviceImageFilter<ProjectionImage, VolumeImage>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(ReconstructionImageFilter);
  using Pointer = itk::SmartPointer<ReconstructionImageFilter>;
  itkTypeMacro(ReconstructionImageFilter, DeviceImageFilter);

  itkSetInputMacro(Geometry, Geometry);
  itkGetInputMacro(Geometry, Geometry);

  /** An image whose region, spacing, origin and direction the output takes, such as one from MakeVolumeGrid().
   * Without it, the output is the default volume of docs/geometry.md, for which UpdateOutputInformation() may request
   * a few dozen views. */
  itkSetInputMacro(VolumeGrid, itk::ImageBase<3>);
  itkGetInputMacro(VolumeGrid, itk::ImageBase<3>);

  /** Views to leave out as if they had not been taken, counted from the stack's first. */
  laminoSetMacro(SkippedViews, std::set<std::size_t>);
  const std::set<std::size_t> & GetSkippedViews() const { return m_SkippedViews; }

  /** Where the sample lies, if that is known. Otherwise the filter surveys the views when it matters. */
  laminoSetMacro(SampleExtent, std::optional<SampleExtent>);

  void PropagateRequestedRegion(itk::DataObject * /*output*/) override {}

protected:
  ReconstructionImageFilter();
  ~ReconstructionImageFilter() override = default;

  void VerifyInputInformation() const override;
  void GenerateOutputInformation() override;
  void UpdateInputs() override {}

  /** As it was set, or from a survey that lasts until the views or the settings change. */
  const SampleExtent & GetSampleExtent();

  Trajectory MakeTrajectory() const { return GetGeometry()->MakeTrajectory(*GetInput()); }

  /** For the filter's trajectory or a variant of it. */
  ViewWeights WeighViews(const Trajectory & trajectory);

private:
  std::set<std::size_t> m_SkippedViews;
  std::optional<SampleExtent> m_SampleExtent;
  SampleExtent m_SurveyedSample;
  itk::ModifiedTimeType m_SurveyTime = 0;
};

} // namespace lamino
#pragma GCC visibility pop
