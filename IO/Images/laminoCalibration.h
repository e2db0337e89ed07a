#pragma once

#include <array>
#include <optional>
#include <string>

#pragma GCC visibility push(default)
namespace lamino
{

/** Where a file's pixels lie. Axes that it lacks keep these defaults. */
struct Calibration
{
  static constexpr const char * NoUnit = "pixel";

  std::array<double, 3> spacing{ 1, 1, 1 };
  std::array<double, 3> origin{ 0, 0, 0 };
  /** Row by row. Each column is an axis of the image. */
  std::array<double, 9> direction{ 1, 0, 0, 0, 1, 0, 0, 0, 1 };
  /** As the file names it. Empty where it names none and ITK assumes millimetres. */
  std::string unit = NoUnit;

  /** The same place in another unit of length. Lengths in no known unit keep their numbers, and get NoUnit. */
  Calibration ConvertTo(const std::string & target) const;
};

/** How many of `target` make one `unit`, or nothing unless both are units of length. */
std::optional<double> FindUnitRatio(const std::string & unit, const std::string & target);

} // namespace lamino
#pragma GCC visibility pop
