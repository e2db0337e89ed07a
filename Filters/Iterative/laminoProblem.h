#pragma once

#include "laminoBackprojector.h"
#include "laminoRayProjector.h"
#include "laminoSolverOptions.h"

namespace lamino
{

/** A volume, its data and the projections between them, all on one device. Every solver works on this. */
struct Problem
{
  using Region = itk::ImageRegion<3>;

  /** One for each view of `stack`. */
  std::vector<ViewMatrix> matrices;
  Region stack;
  Region grid;
  VolumeImage::SpacingType spacing;
  /** What residuals are relative to, if a part of the data was taken out of the sinogram. */
  std::optional<double> dataSquares;

  /** Packed floats. The masks may be empty. */
  Buffer sinogram;
  Buffer volume;
  Buffer sinogramMask;
  Buffer volumeMask;
};

/** Some consecutive views of a problem, with the weights of their rays. */
class ViewBlock
{
public:
  /** `options` state the rays per detector pixel. */
  ViewBlock(const Problem & problem, const SolverOptions & options, std::size_t first, std::size_t count);

  /** Zero for rays that are not used. */
  Buffer Project(const Buffer & volume) const;

  /** Likewise. */
  Buffer GetData() const;

  double SumDataSquares() const;
  /** The data less those projections. */
  Buffer GetResidual(const Buffer & volume) const;

  /** The exact adjoint of Project(). */
  Buffer ApplyAdjoint(const Buffer & rays) const;

  /** The fastest stand-in for the adjoint, up to a smooth factor. */
  Buffer Backproject(const Buffer & rays);

  /** 1 over each ray's length through the open voxels, or 0 if it is not used. */
  const Buffer & GetWeights() const { return m_Weights; }

  /** 1 for each ray that is used. */
  Buffer IndicateRays() const;

private:
  Buffer ProjectAll(const Buffer & volume) const;

  const Problem & m_Problem;
  float m_Factor;
  Problem::Region m_Views;
  cl_ulong m_FirstRay;
  RayProjector m_Projector;
  /** Empty where voxels are so large that it would skip rays. */
  std::optional<Backprojector> m_Backprojector;
  Buffer m_Weights;
};

} // namespace lamino
