#include "Commands.h"
#include "laminoDevice.h"
#include "laminoError.h"

#include <fmt/core.h>

namespace lamino::app
{

void AddDevicesCommand(CLI::App & app)
{
  app.add_subcommand("devices", "List the OpenCL devices. A star marks the default.")->callback([] {
    const auto devices = ListDevices();
    MatchDevices(devices, {});
    for (std::size_t index = 0; index < devices.size(); ++index)
    {
      const DeviceInfo & device = devices[index];
      const bool isDefault = device.handle == MatchDevices(devices, GetDeviceChoice()).front().handle;
      fmt::print("{} {}: {} ({}), {}, {} compute units, {}{}\n", isDefault ? '*' : ' ', index, device.name,
                 device.platform, device.isGpu ? "GPU" : "CPU", device.computeUnits,
                 FormatBytes(static_cast<double>(device.globalMemory)), device.hasFp64 ? "" : ", no fp64");
    }
  });
}

} // namespace lamino::app
