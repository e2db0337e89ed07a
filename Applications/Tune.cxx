#include "Commands.h"
#include "laminoTuner.h"

#include <fmt/format.h>

namespace lamino::app
{
namespace
{

struct Arguments
{
  std::string device;
  bool resets = false;
};

void Print(const TuningResult & result)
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
  const auto arguments = std::make_shared<Arguments>();
  CLI::App & command = *app.add_subcommand("tune", "Find and store the fastest work-group shapes for a device.");
  AddOptions(command, { MakeDeviceOption(arguments->device),
                        { "reset", "", "Go back to the built-in shapes", "", Bind(arguments->resets) } });
  command.callback([arguments] {
    const auto device = Device::Open(arguments->device);
    const DeviceInfo & info = device->GetInfo();
    // This shows at once whether the result could be kept.
    StoreTunedShapes(info.GetLabel(), info.tunedShapes);
    fmt::print("{}\n", info.GetLabel());
    const TunedShapes shapes = arguments->resets ? TunedShapes() : TuneDevice(device, Print);
    StoreTunedShapes(info.GetLabel(), shapes);
    fmt::print("Stored {} tuned shapes\n", shapes.size());
  });
}

} // namespace lamino::app
