#pragma once

#include "laminoBackprojectionPlan.h"
#include "laminoGeometry.h"
#include "laminoKernel.h"

#include <functional>

namespace lamino
{

/** The compiled core of BackprojectionImageFilter: it adds views to one region of a volume. */
class Backprojector
{
public:
  using Region = itk::ImageRegion<3>;

  /** `matrices` are those of the whole scan, so that all its batches share one program. */
  Backprojector(Device::Pointer device, std::vector<ViewMatrix> matrices, const Region & volume);

  /** Adds the packed pixels of `views`. The region's third axis counts from the first matrix.
   * `queued` gets the fraction of the views after each launch. */
  void Add(const Buffer & views,
           const Region & viewRegion,
           const Buffer & volume,
           const std::function<void(double)> & queued);

private:
  Buffer UploadMatrices(const Region & viewRegion) const;
  /** The length and number of a view's strips. */
  std::array<std::size_t, 2> GetStripsSize(cl_int2 detector) const;
  std::size_t CountViewsPerLaunch(cl_int2 detector) const;
  void AddByTiles(const Buffer & views,
                  cl_int2 detector,
                  const Buffer & matrices,
                  std::size_t first,
                  std::size_t count,
                  const Buffer & volume);
  void AddByStrips(const Buffer & views,
                   cl_int2 detector,
                   const Buffer & matrices,
                   std::size_t first,
                   std::size_t count,
                   const Buffer & volume);

  Device::Pointer m_Device;
  /** From indices within the region, with z reversed if that makes v grow along it. */
  std::vector<ViewMatrix> m_Matrices;
  cl_int4 m_Size{};
  cl_long m_FirstSlice = 0;
  cl_long m_SliceStride = 0;
  std::optional<BackprojectionPlan> m_Plan;
  bool m_UsesTiles = false;
};

/** Whether a volume's `region` can project onto `detector` in any view. */
bool IsSeen(const itk::ImageRegion<3> & detector,
            const std::vector<ViewMatrix> & matrices,
            const itk::ImageRegion<3> & region);

/** The rows of `detector` that a volume's `region` can project onto in any view. It has at least one row. */
itk::ImageRegion<3> CropToNeededRows(itk::ImageRegion<3> detector,
                                     const std::vector<ViewMatrix> & matrices,
                                     const itk::ImageRegion<3> & region);

} // namespace lamino
