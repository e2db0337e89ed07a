#include "Commands.h"
#include "Options.h"
#include "laminoError.h"
#include "laminoSelfTest.h"

#include <fmt/core.h>

namespace lamino::app
{
namespace
{

struct DevicesArguments
{
  std::string device;
  bool checks = false;
};

void List(const std::string & choice)
{
  const auto [devices, skipped] = SurveyDevices();
  const cl::Device chosen = ChooseDevices(choice).front().handle;
  for (std::size_t index = 0; index < devices.size(); ++index)
  {
    const DeviceInfo & device = devices[index];
    fmt::print("{} {}: {}, {}, {} compute units, {}{}{}\n", device.handle == chosen ? '*' : ' ', index,
               device.GetLabel(), device.isGpu ? "GPU" : "CPU", device.computeUnits,
               FormatBytes(static_cast<double>(device.globalMemory)), device.hasFp64 ? "" : ", no fp64",
               device.tunedShapes.empty() ? "" : ", tuned");
  }
  for (const std::string & sentence : skipped)
    fmt::print("{}\n", sentence);
}

void PrintCheck(const CheckResult & result)
{
  fmt::print("  {:<28}{:<8}{}\n", result.family, result.Passed() ? "ok" : "FAILED",
             result.failure.empty() ? fmt::format("error {:.1e}, allowed {:.0e}", result.error, result.tolerance)
                                    : result.failure);
  std::fflush(stdout);
}

void Check(const std::string & choice)
{
  bool allPassed = true;
  for (const auto & device : Device::OpenAll(choice))
  {
    fmt::print("\nChecking {}\n", device->GetInfo().GetLabel());
    allPassed = CheckDevice(device, PrintCheck) && allPassed;
  }
  if (!allPassed)
    Fail("The self-test failed. Do not trust that device with what is marked FAILED.");
}

} // namespace

void AddDevicesCommand(CLI::App & app)
{
  const auto arguments = std::make_shared<DevicesArguments>();
  CLI::App & command = *app.add_subcommand("devices", "List the OpenCL devices. A star marks the default.");
  AddOptions(command, { { "check", "", "Also test each family of kernels on it", "", Bind(arguments->checks) },
                        { "device", "D", "Another index or part of a name, several with commas, or 'all'", "",
                          Bind(arguments->device) } });
  command.callback([arguments] {
    List(arguments->device);
    if (arguments->checks)
      Check(arguments->device);
  });
}

} // namespace lamino::app
