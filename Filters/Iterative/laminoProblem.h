#pragma once

#include "laminoLinearOperator.h"
#include "laminoSolverOptions.h"

namespace lamino
{

/** A volume, its data and the projections between them, all on one device. Every solver works on this. */
struct Problem
{
  LinearOperator::Pointer projector;
  /** What residuals are relative to, if a part of the data was taken out of the sinogram. */
  std::optional<double> dataSquares;

  /** Packed floats. The masks may be empty. */
  Buffer sinogram;
  Buffer volume;
  Buffer sinogramMask;
  Buffer volumeMask;
  /** Optional. It changes the volume at the end of each iteration. */
  std::function<void()> applyPrior;
};

/** Some consecutive views of a problem, with the weights of their rays. */
class ViewBlock
{
public:
  /** `factor` multiplies the sinogram. */
  ViewBlock(const Problem & problem, double factor, std::size_t first, std::size_t count);

  /** Zero for rays that are not used. */
  Buffer Project(const Buffer & volume) const;

  /** Likewise. */
  Buffer GetData() const;

  double SumDataSquares() const;
  /** The data less those projections. */
  Buffer GetResidual(const Buffer & volume) const;

  /** The exact adjoint of Project(). */
  Buffer ApplyAdjoint(const Buffer & rays) const { return m_Projector->ApplyAdjoint(rays); }

  Buffer Backproject(const Buffer & rays) const { return m_Projector->Backproject(rays); }

  /** 1 over each ray's length through the open voxels, or 0 if it is not used. */
  const Buffer & GetWeights() const { return m_Weights; }

  /** 1 for each ray that is used. */
  Buffer IndicateRays() const;

private:
  const Problem & m_Problem;
  float m_Factor;
  LinearOperator::Pointer m_Projector;
  cl_ulong m_FirstRay;
  Buffer m_Weights;
};

} // namespace lamino
