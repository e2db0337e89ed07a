#include "laminoProgramCache.h"

#include "laminoAddressSpace.h"
#include "laminoBinaryCache.h"
#include "laminoDevice.h"
#include "laminoError.h"
#include "laminoVendorQuirks.h"

#include <fmt/core.h>

namespace lamino
{

cl::Program ProgramCache::Get(const ProgramSource & source)
{
  std::unique_lock mapLock(m_Mutex);
  Entry & entry = m_Entries[source.GetKey()];
  mapLock.unlock();

  // A slow build holds up only those who want the same program.
  const std::scoped_lock entryLock(entry.mutex);
  if (entry.program() == nullptr)
    entry.program = Build(source);
  return entry.program;
}

cl::Program ProgramCache::Build(const ProgramSource & source)
{
  const DeviceInfo & info = m_Device.GetInfo();
  if (source.NeedsFp64() && !info.hasFp64)
    Fail(fmt::format("The device '{}' has no double precision (fp64), which {} needs for this pixel type. "
                     "Use float pixels or another device.",
                     info.name, source.GetName()));

  RequireAddressRoom(0, "building " + source.GetName());
  const std::string text = source.Assemble();
  const std::string options = GetBuildOptions(info, source.GetMaxRegisters());
  const BinaryCacheEntry cached(
    fmt::format("{}\n{}\n{}\n{}\n{}", info.platform, info.name, info.driver, options, text));
  cl_int status = CL_SUCCESS;
  if (const auto binary = cached.Load(); !binary.empty())
  {
    const std::vector<unsigned char> bytes(binary.begin(), binary.end());
    cl::Program program(m_Device.GetContext(), { info.handle }, { bytes }, nullptr, &status);
    if (status == CL_SUCCESS && program.build(options.c_str()) == CL_SUCCESS)
      return program;
  }

  cl::Program program(m_Device.GetContext(), text, false, &status);
  CheckOpenCL(status, "load " + source.GetName());
  status = program.build(options.c_str());
  if (status != CL_SUCCESS)
    Fail(fmt::format("Building {} for '{}' failed (error {}):\n{}", source.GetName(), info.name, status,
                     program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(info.handle)));
  ++m_Device.GetStatistics().compilations;
  if (const auto binary = ExportBinary(program); !binary.empty())
    cached.Store({ binary.begin(), binary.end() });
  return program;
}

} // namespace lamino
