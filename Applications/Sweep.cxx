#include "Commands.h"
#include "Lists.h"
#include "Reconstruct.h"
#include "Sizes.h"
#include "laminoArithmetic.h"

namespace lamino::app
{

void AddSweepCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<ReconstructArguments>();
  SweepOptions & sweep = arguments->options.sweep.emplace();
  CLI::App & command = *app.add_subcommand("sweep", "Reconstruct one slice for each value of a parameter.");
  AddReconstructOptions(command, *arguments);
  command.get_option("--preview")->description("Also write a contact sheet");

  const auto takeRange = [&](const std::string & text) {
    const auto values = ParseList<double>("--range", text, "a number");
    if (values.size() != 3)
      throw CLI::ValidationError("--range", fmt::format("'{}' is not three values with commas between them", text));
    // The callback of --parameter has run before this one.
    std::transform(values.begin(), values.end(), sweep.range.begin(),
                   [&](double value) { return sweep.parameter == SweepParameter::Center ? value : Radians(value); });
  };
  const auto takeSlice = [&](const std::string & text) {
    if (text.find(',') != std::string::npos)
      throw CLI::ValidationError("--slice", fmt::format("'{}' is not one length", text));
    const Lengths height = ParseLengths("--slice", text, true);
    sweep.height = height.values[2];
    sweep.heightUnit = height.unit;
  };
  command.option_defaults()->group("Sweep");
  command
    .add_option_function<std::string>(
      "--parameter", [&](const auto & name) { sweep.parameter = GetSweepParametersByName().at(name); }, "What to vary")
    ->check(CLI::IsMember(GetSweepParametersByName()))
    ->type_name("NAME")
    ->required();
  command.add_option_function<std::string>("--range", takeRange, "In pixels or degrees, with LAST")
    ->type_name("FIRST,LAST,STEP")
    ->required();
  command
    .add_option_function<std::string>("--slice", takeSlice,
                                      "Its height, in pixels or ending in mm (default: the offset's)")
    ->type_name("Z");
  command.callback([arguments] { Reconstruct(*arguments); });
}

} // namespace lamino::app
