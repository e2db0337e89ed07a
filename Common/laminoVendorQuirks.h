#pragma once

#include "laminoDeviceInfo.h"

#include <string>

namespace lamino
{

/** The platforms, after setting up what their drivers need. Empty if the query fails. */
std::vector<cl::Platform> StartDrivers();

/** False for a driver that deadlocks when several threads queue commands. */
bool TakesCommandsFromThreads(const DeviceInfo & device);

/** Compiler options for a device. `maxRegisters` per work-item is a hint, and 0 leaves it to the compiler. */
std::string GetBuildOptions(const DeviceInfo & device, std::size_t maxRegisters);

} // namespace lamino
