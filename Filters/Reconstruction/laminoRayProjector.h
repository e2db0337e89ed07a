#pragma once

#include "laminoBackprojector.h"
#include "laminoRayBundles.h"
#include "laminoRayLines.h"

#include <map>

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

  /** The device memory that either takes for its copy of the volume. Tables and rearranged views add up to 1/32 of the
   * device's. */
  static double CountScratchBytes(const itk::Size<3> & volume);

private:
  /** The views that share the axes (p, q, s) of Rays.cl. */
  struct Group
  {
    std::array<unsigned int, 3> axes;
    std::vector<RayView> views;
    /** Of the views in the stack. */
    std::vector<std::size_t> indices;
    Buffer table;
    std::optional<RayBundles> bundles;
    Buffer bundleTable;
    std::optional<RayLines> lines;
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

  /** Is told how many views of a group are queued. */
  using Queued = std::function<void(std::size_t)>;

  void ProjectByTiles(const Group & group, const Buffer & volume, const Buffer & stack, const Queued & queued) const;
  void ProjectByLines(const Group & group, const Buffer & volume, const Buffer & stack, const Queued & queued) const;
  void ProjectRayByRay(const Group & group, const Buffer & volume, const Buffer & stack, const Queued & queued) const;
  std::vector<Backprojector> PlanAdjointTiles(const std::vector<const Group *> & groups) const;
  Region GetStack() const;
  void AddAdjointByStrips(const Group & group, const Buffer & stack, const Buffer & volume) const;

  /** `axes` are those of the volume, from the fastest to the slowest. */
  Planes MakePlanes(const std::array<unsigned int, 3> & axes) const;
  void Reorder(const ProgramSource & source, const Buffer & volume, const Planes & planes, bool isBack) const;
  ProgramSource Specialise(const char * fileName) const;

  Device::Pointer m_Device;
  /** From the first voxel to the first pixel. */
  std::vector<ViewMatrix> m_Matrices;
  itk::Size<3> m_Size;
  VolumeImage::SpacingType m_Spacing;
  cl_int2 m_Detector;
  bool m_IsFlat;
  /** Of the rays within a pixel. */
  std::vector<cl_float2> m_Shifts;
  float m_RayWeight;
  /** For the views whose p is z and for the others: one for each shift, or none where no tiles can take them. */
  mutable std::map<bool, std::vector<Backprojector>> m_AdjointTiles;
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
