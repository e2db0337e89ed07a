#include "AxisOptions.h"

#include "Lists.h"
#include "laminoArithmetic.h"

namespace lamino::app
{

void AddAxisOptions(CLI::App & command, AxisOptions & options)
{
  command
    .add_option_function<double>(
      "--tilt", [&](double degrees) { options.tilt = Radians(degrees); },
      "The axis's tilt, which is required (0 is tomography)")
    ->type_name("DEG");
  command
    .add_option_function<double>(
      "--roll", [&](double degrees) { options.roll = Radians(degrees); }, "The detector's roll")
    ->type_name("DEG");
  const auto takeCenter = [&](const std::string & text) {
    if (text != "auto")
      options.center = ParseNumber<double>("--center", text, "a column, or auto");
  };
  command.add_option_function<std::string>("--center", takeCenter, "The axis's column (default: auto)")
    ->type_name("PX");
  command.add_option("--center-row", options.centerRow, "The row of z = 0 (default: the middle)")->type_name("PX");
  // Only a replayed record gives it.
  command.add_option("--found", options.found)->group("");
}

std::string Describe(const Estimate & estimate, double unit)
{
  return fmt::format("{:.7g}", estimate.value / unit) +
         (estimate.uncertainty ? fmt::format(" +- {:.3g}", *estimate.uncertainty / unit) : "");
}

} // namespace lamino::app
