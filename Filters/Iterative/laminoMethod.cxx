#include "laminoMethod.h"

#include "laminoElementwise.h"
#include "laminoError.h"

#include <fmt/format.h>

namespace lamino
{

namespace
{

double CountStackBytes(const itk::Size<3> & stack)
{
  return static_cast<double>(stack[0]) * static_cast<double>(stack[1] * stack[2] * sizeof(float));
}

} // namespace

Method::Method(const Problem & problem, const SolverOptions & options, std::size_t blocks)
  : m_Problem(problem)
  , m_Options(options)
{
  const std::size_t views = problem.matrices.size();
  SolverOptions stated = options;
  if (stated.raysPerDetector == 0)
    stated.raysPerDetector = ChooseRaysPerDetector(problem.matrices, problem.grid, problem.spacing);
  m_Blocks.reserve(blocks);
  for (std::size_t block = 0; block < blocks; ++block)
    m_Blocks.emplace_back(problem, stated, block * views / blocks,
                          (block + 1) * views / blocks - block * views / blocks);
}

cl_float2 Method::GetBounds() const
{
  return { { static_cast<float>(m_Options.minimum.value_or(-HUGE_VAL)),
             static_cast<float>(m_Options.maximum.value_or(HUGE_VAL)) } };
}

double Method::CountBytes(Algorithm algorithm, const itk::Size<3> & stack, const itk::Size<3> & grid)
{
  // The problem's own arrays, the method's state, and what a projection takes meanwhile.
  return 4 * CountStackBytes(stack) +
         (algorithm == Algorithm::TotalVariation ? 9 : 5) * RayProjector::CountScratchBytes(grid);
}

void Method::VerifyRoom(const DeviceInfo & device,
                        Algorithm algorithm,
                        const itk::Size<3> & stack,
                        const itk::Size<3> & grid,
                        double extraBytes)
{
  const double needed = CountBytes(algorithm, stack, grid) + extraBytes;
  const double room = 0.9 * static_cast<double>(device.globalMemory);
  if (const double largest = std::max(CountStackBytes(stack), RayProjector::CountScratchBytes(grid));
      needed > room || largest > static_cast<double>(device.maxAllocation))
    Fail(fmt::format("Solving for {} voxels from {} pixels needs {} on the device, in pieces of {}. '{}' has {}, in "
                     "pieces of {}. Bin the scan, or take a smaller volume.",
                     fmt::join(grid, " x "), fmt::join(stack, " x "), FormatBytes(needed), FormatBytes(largest),
                     device.name, FormatBytes(room), FormatBytes(static_cast<double>(device.maxAllocation))));
}

void Method::Solve(const Problem & problem, const SolverOptions & options, const Observer & observe)
{
  // With more, SART would spend its time on passes over the volume.
  constexpr std::size_t maxBlocks = 64;
  const std::unique_ptr<Method> method =
    options.algorithm == Algorithm::Cgls ? MakeCgls(problem, options)
    : options.algorithm == Algorithm::TotalVariation
      ? MakeTotalVariation(problem, options)
      : MakeRelaxation(problem, options,
                       options.algorithm == Algorithm::Sart ? std::min(problem.matrices.size(), maxBlocks) : 1);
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
