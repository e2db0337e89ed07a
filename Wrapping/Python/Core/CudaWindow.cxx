#include "CudaWindow.h"

#include "laminoError.h"
#include "laminoTransfer.h"

#include <dlfcn.h>
#include <fmt/format.h>

// OpenCL 3.0, which the library's headers leave out.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" cl_mem clCreateBufferWithProperties(cl_context, const cl_ulong *, cl_mem_flags, size_t, void *, cl_int *);

namespace lamino::python
{
namespace
{

constexpr std::size_t WindowBytes = std::size_t{ 256 } << 20U;

/** The layouts of CUDA's driver API, so that building needs no CUDA. */
struct Location
{
  int isDevice = 1;
  int ordinal;
};

struct AllocationProperties
{
  int isPinned = 1;
  int sharesByFile = 1;
  Location location;
  std::array<std::uint64_t, 2> unused{};
};

struct Access
{
  Location location;
  int readsAndWrites = 3;
};

/** A process with CUDA tensors has the driver. */
template <typename... TArguments>
void CallCuda(const char * name, TArguments... arguments)
{
  static void * const driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto function = reinterpret_cast<int (*)(TArguments...)>(driver != nullptr ? dlsym(driver, name) : nullptr);
  if (function == nullptr)
    Fail(fmt::format("CUDA's driver has no {}.", name));
  constexpr int outOfMemory = 2;
  const int status = function(arguments...);
  if (status == outOfMemory)
    throw OutOfMemory("The GPU has no room for the memory that CUDA and OpenCL share.");
  if (status != 0)
    Fail(fmt::format("CUDA's {} failed with error {}.", name, status));
}

auto MakeCurrent(void * context)
{
  CallCuda("cuCtxPushCurrent_v2", context);
  const auto restore = [](void * own) { CallCuda("cuCtxPopCurrent_v2", &own); };
  return std::unique_ptr<void, decltype(restore)>(context);
}

bool CanShare(const cl::Device & device, int ordinal)
{
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  if (!extensions.contains("cl_khr_external_memory_opaque_fd") || !extensions.contains("cl_khr_device_uuid"))
    return false;
  std::array<char, CL_UUID_SIZE_KHR> own{};
  std::array<char, CL_UUID_SIZE_KHR> theirs{};
  CheckOpenCL(clGetDeviceInfo(device(), CL_DEVICE_UUID_KHR, own.size(), own.data(), nullptr), "identify the device");
  CallCuda("cuDeviceGetUuid_v2", theirs.data(), ordinal);
  return own == theirs;
}

} // namespace

CudaWindow * CudaWindow::Find(const Device::Pointer & device, int ordinal)
{
  static auto & windows = *new std::map<std::pair<Device *, int>, CudaWindow *>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const std::pair key(device.get(), ordinal);
  const auto [entry, isNew] = windows.try_emplace(key);
  try
  {
    if (isNew && CanShare(device->GetInfo().handle, ordinal))
      entry->second = new CudaWindow(device, ordinal);
  }
  catch (const itk::ExceptionObject &)
  {
    // The extension does not promise that a driver takes CUDA's own files.
  }
  return entry->second;
}

CudaWindow::CudaWindow(const Device::Pointer & device, int ordinal)
{
  CallCuda("cuDevicePrimaryCtxRetain", &m_Context, ordinal);
  const auto current = MakeCurrent(m_Context);
  const AllocationProperties properties{ .location{ .ordinal = ordinal } };
  const Access access{ .location = properties.location };
  std::uint64_t allocation = 0;
  int file = -1;
  CallCuda("cuMemCreate", &allocation, WindowBytes, &properties, 0ULL);
  CallCuda("cuMemAddressReserve", &m_Address, WindowBytes, 0UZ, 0ULL, 0ULL);
  CallCuda("cuMemMap", m_Address, WindowBytes, 0UZ, allocation, 0ULL);
  CallCuda("cuMemSetAccess", m_Address, WindowBytes, &access, 1UZ);
  CallCuda("cuMemExportToShareableHandle", &file, allocation, properties.sharesByFile, 0ULL);

  // OpenCL takes over the file.
  const std::array<cl_ulong, 3> handle{ CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, static_cast<cl_ulong>(file), 0 };
  cl_int status = CL_SUCCESS;
  const cl::Buffer memory(clCreateBufferWithProperties(device->GetContext()(), handle.data(), CL_MEM_READ_WRITE,
                                                       WindowBytes, nullptr, &status));
  CheckOpenCL(status, "import CUDA's memory");
  m_Buffer = Buffer::Borrow(device, memory, WindowBytes);

  // An import that only copies the memory would succeed too.
  constexpr cl_uint mark = 0x1a2b3c4d;
  const Buffer last(device, sizeof(mark));
  CallCuda("cuMemsetD32_v2", m_Address, mark, WindowBytes / sizeof(mark));
  CallCuda("cuStreamSynchronize", 0UZ);
  CopyInOpenCL(m_Buffer, WindowBytes - sizeof(mark), last, 0, sizeof(mark));
  if (DownloadTable<cl_uint>(last)[0] != mark)
    Fail("OpenCL does not see what CUDA writes.");
}

Buffer CudaWindow::Import(const Tensor & tensor)
{
  Buffer buffer(m_Buffer.GetDevice(), tensor.bytes);
  const std::scoped_lock lock(m_Mutex);
  for (std::size_t done = 0; done < tensor.bytes; done += WindowBytes)
  {
    const std::size_t bytes = std::min(WindowBytes, tensor.bytes - done);
    CopyInCuda(tensor.address + done, m_Address, bytes, tensor.stream);
    CopyInOpenCL(m_Buffer, 0, buffer, done, bytes);
  }
  return buffer;
}

void CudaWindow::Export(const Buffer & buffer, const Tensor & tensor)
{
  if (buffer.GetSize() != tensor.bytes)
    Fail("The tensor has another size than the array on the device.");
  const std::scoped_lock lock(m_Mutex);
  for (std::size_t done = 0; done < tensor.bytes; done += WindowBytes)
  {
    const std::size_t bytes = std::min(WindowBytes, tensor.bytes - done);
    CopyInOpenCL(buffer, done, m_Buffer, 0, bytes);
    CopyInCuda(m_Address, tensor.address + done, bytes, tensor.stream);
  }
}

void CudaWindow::CopyInCuda(std::uintptr_t source,
                            std::uintptr_t target,
                            std::size_t bytes,
                            std::uintptr_t stream) const
{
  const auto current = MakeCurrent(m_Context);
  CallCuda("cuMemcpyDtoDAsync_v2", target, source, bytes, stream);
  CallCuda("cuStreamSynchronize", stream);
}

void CudaWindow::CopyInOpenCL(
  const Buffer & source, std::size_t from, const Buffer & target, std::size_t to, std::size_t bytes)
{
  const Device & device = *m_Buffer.GetDevice();
  const auto handOver = [&](const char * name) {
    const auto enqueue = reinterpret_cast<clEnqueueAcquireExternalMemObjectsKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(device.GetInfo().handle.getInfo<CL_DEVICE_PLATFORM>(), name));
    const cl::CommandQueue & queue = device.GetComputeQueue();
    CheckOpenCL(enqueue(queue(), 1, &m_Buffer.GetMemory()(), 0, nullptr, nullptr), "share memory with CUDA");
  };
  handOver("clEnqueueAcquireExternalMemObjectsKHR");
  CopyBytes(source, from, target, to, bytes);
  handOver("clEnqueueReleaseExternalMemObjectsKHR");
  CheckOpenCL(device.GetComputeQueue().finish(), "share memory with CUDA");
}

} // namespace lamino::python
