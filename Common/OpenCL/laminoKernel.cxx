#include "laminoKernel.h"

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoProgramCache.h"

#include <fmt/format.h>

#include <algorithm>

namespace lamino
{

Kernel::Kernel(Device::Pointer device, const ProgramSource & source, std::string name)
  : m_Device(std::move(device))
  , m_Name(std::move(name))
{
  cl_int status = CL_SUCCESS;
  m_Kernel = cl::Kernel(m_Device->GetProgramCache().Get(source), m_Name.c_str(), &status);
  CheckOpenCL(status, fmt::format("find the kernel {} in {}", m_Name, source.GetName()));
  const DeviceInfo & info = m_Device->GetInfo();
  m_MaxWorkGroupSize =
    std::min(info.maxWorkGroupSize, m_Kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(info.handle, &status));
  CheckOpenCL(status, "query the kernel " + m_Name);
}

WorkShape Kernel::Fit(const WorkShape & shape) const
{
  return ReduceWorkGroupShape(shape, m_MaxWorkGroupSize, m_Device->GetInfo().maxWorkGroupShape);
}

void Kernel::Launch(const cl::NDRange & items, const WorkShape & shape, const std::vector<Argument> & arguments)
{
  const WorkShape local = Fit(shape);
  WorkShape global{};
  for (std::size_t axis = 0; axis < global.size(); ++axis)
    global[axis] = RoundUp(axis < items.dimensions() ? items.get()[axis] : 1, local[axis]);
  if (global[0] * global[1] * global[2] == 0)
    return;

  const std::string action = fmt::format("run the kernel {} on {} work-items in groups of {}", m_Name,
                                         fmt::join(global, "x"), fmt::join(local, "x"));
  std::vector<const Buffer *> buffers;
  cl_uint index = 0;
  for (const Argument & argument : arguments)
  {
    if (argument.buffer == nullptr)
      CheckOpenCL(m_Kernel.setArg(index++, argument.bytes, argument.value), action);
    else if (!*argument.buffer)
      CheckOpenCL(m_Kernel.setArg(index++, cl::Buffer()), action);
    else
    {
      CheckOpenCL(m_Kernel.setArg(index++, argument.buffer->GetMemory()), action);
      buffers.push_back(argument.buffer);
    }
  }
  const cl::CommandQueue & queue = m_Device->GetComputeQueue();
  Buffer::Enqueue(queue, buffers, action, [&](const auto * after, cl::Event * done) {
    return queue.enqueueNDRangeKernel(m_Kernel, cl::NullRange, { global[0], global[1], global[2] },
                                      { local[0], local[1], local[2] }, after, done);
  });
}

cl_int ToInt(std::int64_t value)
{
  if (value < CL_INT_MIN || value > CL_INT_MAX)
    Fail(fmt::format("A size of {} is past the limit of {}.", value, CL_INT_MAX));
  return static_cast<cl_int>(value);
}

} // namespace lamino
