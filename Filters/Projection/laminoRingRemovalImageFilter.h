#pragma once

#include "laminoBadPixelReport.h"
#include "laminoGeometry.h"
#include "laminoInPlaceDeviceImageFilter.h"
#include "laminoProgramSource.h"

#pragma GCC visibility push(default)
namespace lamino
{

struct StripeModel;
struct StripeProfiles;

enum class RingMethod
{
  /** One offset per pixel, from the mean projections of 16 sectors of the scan. */
  Mean,
  /** Sorts each pixel's values and compares equal ranks along the row, so an offset may depend on the brightness. */
  Sort
};

/** Removes the stripes that faulty detector pixels leave in a stack of line integrals, which become rings.
 *
 * It finds each faulty pixel's offset from its neighbours in the row, and subtracts it. RingMethod::Sort follows Vo,
 * Atwood and Drakopoulos (2018). The first update reads the whole stack once, in batches, and keeps it if it takes at
 * most an eighth of the device. Otherwise each update reads its own region again. It needs at least 16 views. */
class RingRemovalImageFilter : public InPlaceDeviceImageFilter<ProjectionImage>
{
public:
  laminoObjectMacro(RingRemovalImageFilter, InPlaceDeviceImageFilter);

  /** The default is Sort. */
  laminoSetMacro(Method, RingMethod);
  itkGetConstMacro(Method, RingMethod);

  /** Zeros before the first update. */
  const RingReport & GetReport() const { return m_Report; }

  /** The bytes of views that it holds at a time. */
  static std::size_t GetRoom(const DeviceInfo & device)
  {
    return std::min(device.maxAllocation / 2, device.globalMemory / 8);
  }

protected:
  RingRemovalImageFilter() = default;

  void VerifyInputInformation() const override;

  void EnlargeOutputRequestedRegion(itk::DataObject * output) override;
  void UpdateInputs() override {}
  void GenerateData() override;

private:
  ProgramSource GetSource() const;
  void RequestInput(const ProjectionImage::RegionType & region);
  StripeProfiles MeasureProfiles();
  Buffer FetchViews(const ProjectionImage::RegionType & region);

  RingMethod m_Method = RingMethod::Sort;
  itk::ModifiedTimeType m_ModelTime = 0;
  /** The whole input between two unused views, if the device has room for it. */
  Buffer m_Views;
  Buffer m_Offsets;
  RingReport m_Report;
  /** Its offsets have moved to the device. */
  std::shared_ptr<StripeModel> m_Model;
};

} // namespace lamino
#pragma GCC visibility pop
