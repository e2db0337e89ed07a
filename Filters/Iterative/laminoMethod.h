#pragma once

#include "laminoProblem.h"

#include <memory>

namespace lamino
{

/** What the algorithms share. Each keeps its state on the device, and changes the problem's volume. */
class Method
{
public:
  /** Gets each iteration's number from 1 and its residual, and returns false to stop. */
  using Observer = std::function<bool(std::size_t, double)>;

  /** Iterates until the options or the observer say stop. */
  static void Solve(const Problem & problem, const SolverOptions & options, const Observer & observe);

  /** The device memory that a problem of these sizes takes. */
  static double CountBytes(Algorithm algorithm, const itk::Size<3> & stack, const itk::Size<3> & grid);

  /** Throws, with the memory that it needs, unless a problem of these sizes fits. `extraBytes` is the caller's own. */
  static void VerifyRoom(const DeviceInfo & device,
                         Algorithm algorithm,
                         const itk::Size<3> & stack,
                         const itk::Size<3> & grid,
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

/** SIRT with one block, and with more SART. */
std::unique_ptr<Method> MakeRelaxation(const Problem & problem, const SolverOptions & options, std::size_t blocks);
std::unique_ptr<Method> MakeCgls(const Problem & problem, const SolverOptions & options);
std::unique_ptr<Method> MakeTotalVariation(const Problem & problem, const SolverOptions & options);

} // namespace lamino
