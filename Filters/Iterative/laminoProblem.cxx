#include "laminoProblem.h"

#include "laminoElementwise.h"

namespace lamino
{
namespace
{

std::vector<ViewMatrix> Take(const Problem & problem, std::size_t first, std::size_t count)
{
  const auto start = problem.matrices.begin() + static_cast<std::ptrdiff_t>(first);
  return { start, start + static_cast<std::ptrdiff_t>(count) };
}

Problem::Region CountViews(Problem::Region stack, std::size_t count)
{
  stack.SetIndex(2, 0);
  stack.SetSize(2, count);
  return stack;
}

} // namespace

ViewBlock::ViewBlock(const Problem & problem, const SolverOptions & options, std::size_t first, std::size_t count)
  : m_Problem(problem)
  , m_Factor(static_cast<float>(options.sinogramFactor))
  , m_Views(CountViews(problem.stack, count))
  , m_FirstRay(first * m_Views.GetSize(0) * m_Views.GetSize(1))
  , m_Projector(problem.volume.GetDevice(),
                Take(problem, first, count),
                problem.grid,
                problem.spacing,
                m_Views,
                options.raysPerDetector)
{
  const Device::Pointer & device = problem.volume.GetDevice();
  const auto matrices = Take(problem, first, count);
  if (CountVoxelsPerPixel(matrices, problem.grid, problem.spacing).first > 0.8)
    m_Backprojector.emplace(device, matrices, problem.grid, Backprojector::Options{ m_Views, 1, false });

  const Buffer open(device, problem.volume.GetSize());
  ForEachElement("indicate", open, problem.volumeMask);
  m_Weights = ProjectAll(open);
  // A ray that only grazes a voxel would blow up its own noise.
  ForEachElement("weigh_rays", m_Weights, problem.sinogram, problem.sinogramMask, m_FirstRay,
                 static_cast<float>(0.1 * *std::min_element(problem.spacing.begin(), problem.spacing.end())));
}

Buffer ViewBlock::ProjectAll(const Buffer & volume) const
{
  Buffer rays(volume.GetDevice(), m_Views.GetNumberOfPixels() * sizeof(float));
  m_Projector.Project(volume, rays);
  return rays;
}

Buffer ViewBlock::Project(const Buffer & volume) const
{
  Buffer rays = ProjectAll(volume);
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
  Buffer rays = ProjectAll(volume);
  ForEachElement("subtract_from_data", rays, m_Problem.sinogram, m_FirstRay, m_Factor, m_Weights);
  return rays;
}

Buffer ViewBlock::ApplyAdjoint(const Buffer & rays) const
{
  Buffer volume = MakeZeros(rays.GetDevice(), m_Problem.volume.GetSize());
  m_Projector.AddAdjoint(rays, volume);
  return volume;
}

Buffer ViewBlock::Backproject(const Buffer & rays)
{
  if (!m_Backprojector)
    return ApplyAdjoint(rays);
  Buffer volume = MakeZeros(rays.GetDevice(), m_Problem.volume.GetSize());
  m_Backprojector->Add(rays, m_Views, volume, [](double /*fraction*/) {});
  return volume;
}

Buffer ViewBlock::IndicateRays() const
{
  Buffer rays(m_Weights.GetDevice(), m_Weights.GetSize());
  ForEachElement("indicate", rays, m_Weights);
  return rays;
}

} // namespace lamino
