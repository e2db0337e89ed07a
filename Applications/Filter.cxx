#include "Commands.h"
#include "Config.h"
#include "ProgressBar.h"
#include "laminoFileFiltering.h"
#include "laminoFilterKind.h"

#include <fmt/format.h>

namespace lamino::app
{
namespace
{

struct FilterArguments
{
  std::string input;
  std::string output;
  std::string device;
  bool overwrite = false;
  bool quiet = false;
};

void Run(const FilterArguments & arguments, const FilterSetup & filter)
{
  ProgressBar progress(arguments.quiet);
  const ImageFile input(arguments.input);
  const ImageTraits traits = GetTraits(input);
  const NeighborhoodOperation operation = filter.describe(traits);
  PendingOutput output = PrepareFilteredFile(input, arguments.output, arguments.overwrite);
  const auto device = Device::Open(arguments.device);
  if (filter.summarize && !arguments.quiet)
    fmt::print("{}\n", filter.summarize(traits));
  if (input.GetChannels() > 1 && !arguments.quiet)
    fmt::print("Each of the image's {} channels is filtered by itself\n", input.GetChannels());
  FilterFile(input, operation, device, output, std::ref(progress));
  progress.Erase();
  if (!arguments.quiet)
    fmt::print("Wrote {} in {:.1f} s on {}\n", arguments.output, progress.GetElapsedSeconds(), device->GetInfo().name);
}

} // namespace

void AddFilterCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<FilterArguments>();
  CLI::App & filter =
    *app.add_subcommand("filter", "Filter a volume, or an image in one of ITK's formats.")->require_subcommand(1);
  using Need = Option::Need;
  for (const auto & [name, kind] : GetRegistry<FilterKind>())
  {
    const FilterSetup setup = kind.make();
    CLI::App & command = *filter.add_subcommand(name, kind.help);
    AddConfigOption(command);
    AddOptions(command, { { "input", "PATH", "An image of up to three dimensions", "", Bind(arguments->input),
                            Need::Positional },
                          { "output", "OUT", "It gets the input's pixel type and geometry", "", Bind(arguments->output),
                            Need::Positional },
                          MakeDeviceOption(arguments->device),
                          MakeOverwriteOption(arguments->overwrite),
                          MakeQuietOption(arguments->quiet) });
    AddOptions(command, setup.options);
    command.callback([arguments, setup] { Run(*arguments, setup); });
  }
}

} // namespace lamino::app
