#include "Commands.h"
#include "laminoTuner.h"

#include <fmt/format.h>

namespace lamino::app
{
namespace
{

struct TuneArguments
{
  std::string device;
  bool resets = false;
};

void PrintTuning(const TuningResult & result)
{
  if (result.shape)
    fmt::print("  {:<22}{}, {:.2f} times as fast\n", result.kernel, fmt::join(*result.shape, " x "), result.speedUp);
  else
    fmt::print("  {:<22}the built-in shape\n", result.kernel);
  std::fflush(stdout);
}

} // namespace

void AddTuneCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<TuneArguments>();
  CLI::App & command = *app.add_subcommand("tune", "Find and store the fastest work-group shapes for a device.");
  AddOptions(command, { MakeDeviceOption(arguments->device),
                        { "reset", "", "Go back to the built-in shapes", "", Bind(arguments->resets) } });
  command.callback([arguments] {
    const auto device = Device::Open(arguments->device);
    fmt::print("{}\n", device->GetInfo().GetLabel());
    fmt::print("Stored {} tuned shapes\n", TuneAndStore(device, arguments->resets, PrintTuning).size());
  });
}

} // namespace lamino::app
