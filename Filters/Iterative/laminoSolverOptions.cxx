#include "laminoSolverOptions.h"

#include "laminoError.h"
#include "laminoSupersampling.h"

#include <fmt/core.h>

#include <cmath>

namespace lamino
{

const std::map<std::string, Algorithm> & GetAlgorithmsByName()
{
  static const std::map<std::string, Algorithm> algorithms{ { "sirt", Algorithm::Sirt },
                                                            { "sart", Algorithm::Sart },
                                                            { "cgls", Algorithm::Cgls },
                                                            { "tv", Algorithm::TotalVariation } };
  return algorithms;
}

void SolverOptions::Verify() const
{
  for (const auto & [name, value] : { std::pair("tolerance", tolerance), std::pair("TV weight", tvWeight),
                                      std::pair("TV weight along z", tvWeightZ) })
    if (!(value >= 0 && value <= 1e6))
      Fail(fmt::format("The {} is {}, but must be from 0 to 1e6.", name, value));
  if (!std::isfinite(sinogramFactor))
    Fail(fmt::format("The sinogram's factor is {}, but must be finite.", sinogramFactor));
  if (!(minimum.value_or(-HUGE_VAL) < maximum.value_or(HUGE_VAL)))
    Fail("The minimum must be below the maximum.");
  if (algorithm == Algorithm::Cgls && (minimum || maximum))
    Fail("CGLS cannot keep to a minimum or a maximum. Take sirt, sart or tv.");
  VerifyRaysPerAxis(std::max<std::size_t>(raysPerDetector, 1));
}

std::size_t SolverOptions::CountIterations() const
{
  return iterations.value_or(algorithm == Algorithm::Sart ? 10 : (algorithm == Algorithm::Cgls ? 20 : 100));
}

} // namespace lamino
