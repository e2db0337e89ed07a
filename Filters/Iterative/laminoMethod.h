#pragma once

#include "laminoProblem.h"
#include "laminoRegistry.h"
#include "laminoSolver.h"

#include <memory>

namespace lamino
{

/** What the algorithms share. Each keeps its state on the device, and changes the problem's volume. */
class Method
{
public:
  /** Iterates until the options or the observer say stop. */
  static void Solve(const Problem & problem, const SolverOptions & options, const Solver::Observer & observe);

  /** The device memory that a problem of these sizes takes. */
  static double CountBytes(Algorithm algorithm, const LinearOperator & projector);

  /** Throws, with the memory that it needs, unless a problem of these sizes fits. `extraBytes` is the caller's own. */
  static void VerifyRoom(const DeviceInfo & device,
                         Algorithm algorithm,
                         const LinearOperator & projector,
                         double extraBytes);

  virtual ~Method() = default;

protected:
  Method(const Problem & problem, const SolverOptions & options, std::size_t blocks);

  /** Gives the sum of the squared residuals, as the step found them on its way. */
  virtual double Iterate() = 0;

  cl_float2 GetBounds() const;

  const Problem & m_Problem;
  const SolverOptions & m_Options;
  std::vector<ViewBlock> m_Blocks;
};

/** What the rest of the library knows of a solver. */
struct SolverKind
{
  using Key = Algorithm;

  template <typename TMethod, std::size_t... VArguments>
  static std::unique_ptr<Method> Make(const Problem & problem, const SolverOptions & options)
  {
    return std::make_unique<TMethod>(problem, options, VArguments...);
  }

  const char * name;
  std::size_t defaultIterations;
  bool keepsToBounds;
  /** With the problem's own, and what a projection takes meanwhile. */
  std::size_t volumeCopies;
  std::unique_ptr<Method> (*make)(const Problem &, const SolverOptions &);
};

} // namespace lamino
