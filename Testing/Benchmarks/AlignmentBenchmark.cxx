// Aligns seeded scans of known geometry, and reports the errors, the claimed uncertainties and the time.
#include "laminoAlignmentCases.h"
#include "laminoArithmetic.h"
#include "laminoTiming.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

int main(int argc, char ** argv)
try
{
  using namespace lamino;
  using namespace lamino::testing;
  unsigned int firstSeed = 1000;
  unsigned int count = 36;
  std::vector<std::size_t> widths{ 256, 384, 512, 700, 1024 };
  CLI::App app("Errors of the centre in pixels, and of the tilt and roll in degrees, with uncertainties in brackets.");
  app.add_option("--first-seed", firstSeed)->capture_default_str();
  app.add_option("--count", count)->capture_default_str();
  app.add_option("--widths", widths, "Taken in turn")->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  unsigned int good = 0;
  for (unsigned int index = 0; index < count; ++index)
  {
    const AlignmentCase scan(firstSeed + index, widths[index % widths.size()]);
    try
    {
      Alignment found;
      const double seconds = TimeBestOf(0, [&] { found = GeometryEstimator().Run(scan.views, *scan.guess); });
      const auto errors = scan.GetErrors(found);
      good += AlignmentCase::AreSmall(errors) ? 1 : 0;
      fmt::print("{}: {:+.3f} ({:.3f}) {:+.3f} ({:.3f}) {:+.3f} ({:.3f}) {:4.1f} s{}\n", scan.description, errors[0],
                 *found.center.uncertainty, errors[1], Degrees(*found.tilt.uncertainty), errors[2],
                 Degrees(*found.roll.uncertainty), seconds, AlignmentCase::AreSmall(errors) ? "" : " MISS");
    }
    catch (const itk::ExceptionObject & error)
    {
      fmt::print("{}: {}\n", scan.description, error.GetDescription());
    }
    std::fflush(stdout);
  }
  fmt::print("{} of {} are within 0.25 pixels, 0.2 degrees of tilt and 0.1 of roll\n", good, count);
  return 10 * good >= 9 * count ? 0 : 1;
}
catch (const std::exception & error)
{
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
