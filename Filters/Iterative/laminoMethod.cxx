#include "laminoMethod.h"

#include "laminoElementwise.h"
#include "laminoError.h"

#include <fmt/format.h>

namespace lamino
{

namespace
{

double CountFloatBytes(const itk::Size<3> & stack)
{
  return static_cast<double>(stack[0]) * static_cast<double>(stack[1] * stack[2] * sizeof(float));
}

} // namespace

Method::Method(const Problem & problem, const SolverOptions & options, std::size_t blocks)
  : m_Problem(problem)
  , m_Options(options)
{
  const std::size_t views = problem.projector->GetShape().stack[2];
  blocks = std::min(blocks, views);
  m_Blocks.reserve(blocks);
  for (std::size_t block = 0; block < blocks; ++block)
    m_Blocks.emplace_back(problem, options.sinogramFactor, block * views / blocks,
                          (block + 1) * views / blocks - block * views / blocks);
}

cl_float2 Method::GetBounds() const
{
  return { { static_cast<float>(m_Options.minimum.value_or(-HUGE_VAL)),
             static_cast<float>(m_Options.maximum.value_or(HUGE_VAL)) } };
}

double Method::CountBytes(Algorithm algorithm, const LinearOperator & projector)
{
  const double volume = std::max(projector.CountScratchBytes(), CountFloatBytes(projector.GetShape().volume));
  return 4 * CountFloatBytes(projector.GetShape().stack) +
         static_cast<double>(GetRegistry<SolverKind>().at(algorithm).volumeCopies) * volume;
}

void Method::VerifyRoom(const DeviceInfo & device,
                        Algorithm algorithm,
                        const LinearOperator & projector,
                        double extraBytes)
{
  const auto [grid, voxelSize, stack] = projector.GetShape();
  const double needed = CountBytes(algorithm, projector) + extraBytes;
  const double room = 0.9 * static_cast<double>(device.globalMemory);
  if (const double largest = std::max(CountFloatBytes(stack), projector.CountScratchBytes());
      needed > room || largest > static_cast<double>(device.maxAllocation))
    throw OutOfMemory(
      fmt::format("Solving for {} voxels from {} pixels needs {} on the device, in pieces of {}. '{}' has {}, in "
                  "pieces of {}. Bin the scan, or take a smaller volume.",
                  fmt::join(grid, " x "), fmt::join(stack, " x "), FormatBytes(needed), FormatBytes(largest),
                  device.name, FormatBytes(room), FormatBytes(static_cast<double>(device.maxAllocation))));
}

void Method::Solve(const Problem & problem, const SolverOptions & options, const Solver::Observer & observe)
{
  const auto method = GetRegistry<SolverKind>().at(options.algorithm).make(problem, options);
  double data = 0;
  for (const ViewBlock & block : method->m_Blocks)
    data += block.SumDataSquares();
  data = problem.dataSquares.value_or(data);
  for (std::size_t iteration = 1; iteration <= options.CountIterations(); ++iteration)
  {
    const double squares = method->Iterate();
    if (!std::isfinite(squares))
      Fail("The residual is not finite. Is the start volume?");
    const double residual = std::sqrt(data > 0 ? squares / data : squares);
    if ((observe && !observe(iteration, residual)) || (options.tolerance > 0 && residual <= options.tolerance))
      break;
  }
}

} // namespace lamino
