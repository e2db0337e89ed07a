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

  struct Options
  {
    /** The stack's columns and rows. */
    Region detector;
    /** Per axis. */
    std::size_t raysPerVoxel = 1;
    bool weighsByDepth = false;
  };

  /** `matrices` are those of the whole scan, so that all its batches share one program. */
  Backprojector(Device::Pointer device,
                std::vector<ViewMatrix> matrices,
                const Region & volume,
                const Options & options);

  /** One that spreads rays as `footprints` say, with one for each view. Nothing if no tiles can do so. */
  static std::optional<Backprojector> ForRays(Device::Pointer device,
                                              std::vector<ViewMatrix> matrices,
                                              const Region & volume,
                                              const Region & detector,
                                              std::vector<RayFootprint> footprints);

  /** The most bytes of rearranged views at a time, unless one is larger. Tiles need none. */
  static std::size_t GetScratchLimit(const DeviceInfo & device);

  /** Adds the packed pixels of `views`. The region's third axis counts from the first matrix.
   * `queued` gets the fraction of the views after each launch. */
  void Add(const Buffer & views,
           const Region & viewRegion,
           const Buffer & volume,
           const std::function<void(double)> & queued);

private:
  Backprojector(Device::Pointer device,
                std::vector<ViewMatrix> matrices,
                const Region & volume,
                const Options & options,
                std::vector<RayFootprint> footprints);

  /** `count` of the views, from `first` on. */
  struct Launch
  {
    Buffer views;
    cl_int2 detector;
    Buffer matrices;
    std::size_t first;
    std::size_t count;
  };

  Buffer UploadMatrices(const Region & viewRegion, std::array<double, 3> shift) const;
  /** The length and number of a view's strips. */
  std::array<std::size_t, 2> GetStripsSize(cl_int2 detector) const;
  std::size_t CountViewsPerLaunch(cl_int2 detector) const;
  void AddByTiles(const Launch & launch, const Buffer & volume);
  void AddByStrips(const Launch & launch, const Buffer & volume);
  void AddByVoxels(const Launch & launch, const Buffer & volume);

  Device::Pointer m_Device;
  /** From indices within the region, with z reversed if that makes v grow along it. */
  std::vector<ViewMatrix> m_Matrices;
  std::vector<RayFootprint> m_Footprints;
  cl_int4 m_Size{};
  cl_long m_FirstSlice = 0;
  cl_long m_SliceStride = 0;
  std::optional<BackprojectionPlan> m_Plan;
  /** Of the samples within a voxel. */
  std::vector<std::array<double, 3>> m_Shifts;
};

} // namespace lamino
