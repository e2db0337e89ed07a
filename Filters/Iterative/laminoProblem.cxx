#include "laminoProblem.h"

#include "laminoElementwise.h"

namespace lamino
{

ViewBlock::ViewBlock(const Problem & problem, double factor, std::size_t first, std::size_t count)
  : m_Problem(problem)
  , m_Factor(static_cast<float>(factor))
  , m_Projector(problem.projector->SelectViews(first, count))
{
  const LinearOperator::Shape shape = m_Projector->GetShape();
  m_FirstRay = first * shape.stack[0] * shape.stack[1];
  const Buffer open(problem.volume.GetDevice(), problem.volume.GetSize());
  ForEachElement("indicate", open, problem.volumeMask);
  m_Weights = m_Projector->Apply(open);
  // A ray that only grazes a voxel would blow up its own noise.
  ForEachElement("weigh_rays", m_Weights, problem.sinogram, problem.sinogramMask, m_FirstRay,
                 static_cast<float>(0.1 * std::ranges::min(shape.voxelSize)));
}

Buffer ViewBlock::Project(const Buffer & volume) const
{
  Buffer rays = m_Projector->Apply(volume);
  ForEachElement("keep_open", rays, m_Weights);
  return rays;
}

Buffer ViewBlock::GetData() const
{
  Buffer rays = MakeZeros(m_Weights.GetDevice(), m_Weights.GetSize());
  ForEachElement("subtract_from_data", rays, m_Problem.sinogram, m_FirstRay, m_Factor, m_Weights);
  return rays;
}

double ViewBlock::SumDataSquares() const
{
  const Buffer rays = GetData();
  return GetDotProduct(rays, rays);
}

Buffer ViewBlock::GetResidual(const Buffer & volume) const
{
  Buffer rays = m_Projector->Apply(volume);
  ForEachElement("subtract_from_data", rays, m_Problem.sinogram, m_FirstRay, m_Factor, m_Weights);
  return rays;
}

Buffer ViewBlock::IndicateRays() const
{
  Buffer rays(m_Weights.GetDevice(), m_Weights.GetSize());
  ForEachElement("indicate", rays, m_Weights);
  return rays;
}

} // namespace lamino
