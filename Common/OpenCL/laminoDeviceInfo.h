#pragma once

#include "laminoOpenCL.h"
#include "laminoOpenCLUtil.h"

#include <map>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace lamino
{

/** Work-group shapes that were measured on a device, by the names that `lamino tune` prints. */
using TunedShapes = std::map<std::string, WorkShape>;

/** Those stored for devices of this name. They lie in the kernel cache, and are empty if that is lost or damaged. */
TunedShapes LoadTunedShapes(const std::string & device);

/** Throws if they cannot be stored. */
void StoreTunedShapes(const std::string & device, const TunedShapes & shapes);

/** What a device is and allows. A Device made from a copy with lower limits keeps to them. */
struct DeviceInfo
{
  /** Lets small problems take the kernels that only pay for large ones, to check those. */
  void FavourTiles()
  {
    computeUnits = 1;
    workPerLaunch = 0;
  }
  /** The tuned shape of this name, or else `usual`. */
  WorkShape GetShape(const std::string & kernel, const WorkShape & usual) const
  {
    const auto found = tunedShapes.find(kernel);
    return found != tunedShapes.end() ? found->second : usual;
  }

  /** The name and the platform. */
  std::string GetLabel() const { return name + " (" + platform + ")"; }

  cl::Device handle;
  std::string name;
  std::string platform;
  /** The versions of the driver and the platform. */
  std::string driver;
  cl_uint vendorId = 0;
  bool isGpu = false;
  bool sharesHostMemory = false;
  /** False where local memory is ordinary cached memory, as on CPUs. */
  bool hasFastLocalMemory = false;
  bool hasFp64 = false;
  std::size_t computeUnits = 1;
  /** About how many voxels it samples while the host queues two kernels. Methods with many launches need more in each.
   */
  std::size_t workPerLaunch = 0;
  /** How many floats a work-item should take at once: 1, 2, 4, 8 or 16. */
  std::size_t vectorWidth = 1;
  std::size_t globalMemory = 0;
  std::size_t maxAllocation = 0;
  /** The most bytes of views, as floats, to request from the host at a time. */
  std::size_t batchMemory = std::size_t{ 2 } << 30U;
  std::size_t localMemory = 0;
  std::size_t maxWorkGroupSize = 1;
  WorkShape maxWorkGroupShape{ 1, 1, 1 };
  TunedShapes tunedShapes;
};

struct DeviceSurvey
{
  /** In the order of `lamino devices`. */
  std::vector<DeviceInfo> usable;
  /** A sentence for each other device or platform, with the reason. */
  std::vector<std::string> skipped;
};

DeviceSurvey SurveyDevices();

/** The usable devices of all working platforms. */
inline std::vector<DeviceInfo> ListDevices()
{
  return SurveyDevices().usable;
}

/** `$LAMINO_DEVICE`, or empty. */
std::string GetDeviceChoice();

constexpr const char * AllDevices = "all";

/** The devices that `choice` names, best first. It is an index, a part of a device's or platform's name in any
 * letter case, several of those with commas between them, or empty or AllDevices for all. Throws when one names none,
 * with the sentences of `skipped`. */
std::vector<DeviceInfo> MatchDevices(const std::vector<DeviceInfo> & devices,
                                     const std::string & choice,
                                     const std::vector<std::string> & skipped = {});

/** MatchDevices() among this machine's. An empty choice is GetDeviceChoice(). */
std::vector<DeviceInfo> ChooseDevices(const std::string & choice);

} // namespace lamino
#pragma GCC visibility pop
