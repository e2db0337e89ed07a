#pragma once

#include "laminoDeviceInfo.h"

#include <string>

namespace lamino
{

/** The platforms, after setting up what their drivers need. Empty if the query fails. Throws if `ulimit` leaves
 * them no room. */
std::vector<cl::Platform> StartDrivers();

/** DeviceInfo::hasFastLocalMemory, from the device's kind and platform and what its driver reports. */
bool HasFastLocalMemory(const DeviceInfo & device, cl_device_local_mem_type reported);

/** The binary of a program that is built for one device, or empty if the driver cannot give it. */
std::vector<unsigned char> ExportBinary(const cl::Program & program);

/** False for a driver that deadlocks when several threads queue commands. */
bool TakesCommandsFromThreads(const DeviceInfo & device);

/** Compiler options for a device. `maxRegisters` per work-item is a hint, and 0 leaves it to the compiler. */
std::string GetBuildOptions(const DeviceInfo & device, std::size_t maxRegisters);

} // namespace lamino
