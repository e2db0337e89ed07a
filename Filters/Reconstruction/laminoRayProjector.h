#pragma once

#include "laminoGeometry.h"
#include "laminoKernel.h"
#include "laminoRayView.h"

namespace lamino
{

/** Joseph's forward projector between a region of a volume and a band of a stack, and its exact adjoint. Both take
 * packed pixels on the device. */
class RayProjector
{
public:
  using Region = itk::ImageRegion<3>;

  /** `matrices` has one for each view of `stack`. `raysPerDetector` is per axis. */
  RayProjector(Device::Pointer device,
               const std::vector<ViewMatrix> & matrices,
               const Region & volume,
               const VolumeImage::SpacingType & spacing,
               const Region & stack,
               std::size_t raysPerDetector);

  /** Overwrites `stack`. `queued` is called after each launch. */
  void Project(const Buffer & volume, const Buffer & stack, const std::function<void(double)> & queued = {}) const;

  /** Adds to `volume`. */
  void AddAdjoint(const Buffer & stack, const Buffer & volume) const;

  /** A bound on the device memory that either takes for itself. */
  static double CountScratchBytes(const itk::Size<3> & volume);

private:
  /** The views that share the axes (p, q, s) of Rays.cl. */
  struct Group
  {
    std::array<unsigned int, 3> axes;
    std::vector<RayView> views;
    Buffer table;
  };

  /** The volume in a group's order. */
  struct Planes
  {
    cl_int4 size;
    cl_long4 strides;
    cl_float4 spacing;
    std::array<std::size_t, 3> padded;
    Buffer voxels;
  };

  Planes MakePlanes(const Group & group) const;
  void Reorder(const ProgramSource & source, const Buffer & volume, const Planes & planes, bool isBack) const;
  ProgramSource Specialise(const char * fileName) const;

  Device::Pointer m_Device;
  itk::Size<3> m_Size;
  VolumeImage::SpacingType m_Spacing;
  cl_int2 m_Detector;
  bool m_IsFlat;
  /** Of the rays within a pixel. */
  std::vector<cl_float2> m_Shifts;
  std::vector<Group> m_Groups;
};

/** How many voxels wide a detector pixel is where it sees the region's middle, at least and at most. */
std::pair<double, double> CountVoxelsPerPixel(const std::vector<ViewMatrix> & matrices,
                                              const itk::ImageRegion<3> & region,
                                              const VolumeImage::SpacingType & spacing);

/** As many per axis as a pixel covers voxels. */
std::size_t ChooseRaysPerDetector(const std::vector<ViewMatrix> & matrices,
                                  const itk::ImageRegion<3> & region,
                                  const VolumeImage::SpacingType & spacing);

} // namespace lamino
