#include "laminoSolverOptions.h"

#include "laminoError.h"
#include "laminoMethod.h"
#include "laminoSupersampling.h"

#include <fmt/core.h>

#include <cmath>
#include <itksys/SystemTools.hxx>

namespace lamino
{

const std::map<std::string, Algorithm> & GetAlgorithmsByName()
{
  static const auto algorithms = [] {
    std::map<std::string, Algorithm> named;
    for (const auto & [algorithm, kind] : GetRegistry<SolverKind>())
      named[kind.name] = algorithm;
    return named;
  }();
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
  if (const SolverKind & kind = GetRegistry<SolverKind>().at(algorithm); !kind.keepsToBounds && (minimum || maximum))
    Fail(fmt::format("{} cannot keep to a minimum or a maximum. Take sirt, sart or tv.",
                     itksys::SystemTools::UpperCase(kind.name)));
  VerifyRaysPerAxis(std::max<std::size_t>(raysPerDetector, 1));
}

std::size_t SolverOptions::CountIterations() const
{
  return iterations.value_or(GetRegistry<SolverKind>().at(algorithm).defaultIterations);
}

} // namespace lamino
