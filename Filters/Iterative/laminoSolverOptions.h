#pragma once

#include <map>
#include <optional>
#include <string>

#pragma GCC visibility push(default)
namespace lamino
{

enum class Algorithm
{
  Sirt,
  Sart,
  Cgls,
  TotalVariation
};

const std::map<std::string, Algorithm> & GetAlgorithmsByName();

/** docs/iterative.md describes each. */
struct SolverOptions
{
  /** Throws for a value that is out of range, or that the algorithm cannot honour. */
  void Verify() const;

  /** The given number, or the algorithm's default. */
  std::size_t CountIterations() const;

  Algorithm algorithm = Algorithm::Sirt;
  std::optional<std::size_t> iterations;
  /** Stops once the residual is this share of the data, or less. */
  double tolerance = 0;
  double sinogramFactor = 1;
  std::optional<double> minimum;
  std::optional<double> maximum;
  /** A share of the sample's typical attenuation. */
  double tvWeight = 0.02;
  /** Differences along z count this many times those along x and y. */
  double tvWeightZ = 1;
  /** As in ForwardProjectionImageFilter. */
  std::size_t raysPerDetector = 0;
};

} // namespace lamino
#pragma GCC visibility pop
