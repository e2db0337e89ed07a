#pragma once

#include "laminoOpenCL.h"
#include "laminoProgramSource.h"

#include <map>
#include <mutex>

namespace lamino
{

class Device;

/** Builds each specialisation once for a device, from the disk cache where it can. */
class ProgramCache
{
public:
  explicit ProgramCache(Device & device)
    : m_Device(device)
  {}

  /** A failed build throws with the compiler's log. */
  cl::Program Get(const ProgramSource & source);

private:
  struct Entry
  {
    std::mutex mutex;
    cl::Program program;
  };

  cl::Program Build(const ProgramSource & source);

  Device & m_Device;
  std::mutex m_Mutex;
  std::map<std::string, Entry> m_Entries;
};

} // namespace lamino
