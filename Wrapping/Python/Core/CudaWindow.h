#pragma once

#include "laminoBuffer.h"

#include <cstdint>

namespace lamino::python
{

/** A block of a GPU's memory that both CUDA and OpenCL see, by cl_khr_external_memory. PyTorch's own allocations cannot
 * be shared, so tensors pass through here in parts, without leaving the GPU. */
class CudaWindow
{
public:
  /** Packed bytes in a CUDA device's primary context, and the stream that orders their use. */
  struct Tensor
  {
    std::uintptr_t address;
    std::size_t bytes;
    std::uintptr_t stream;
  };

  /** Null unless `device` is the CUDA device `ordinal` and its driver imports memory. A window is never freed. */
  static CudaWindow * Find(const Device::Pointer & device, int ordinal);

  /** Both return when the copy is done. */
  Buffer Import(const Tensor & tensor);
  void Export(const Buffer & buffer, const Tensor & tensor);

private:
  CudaWindow(const Device::Pointer & device, int ordinal);

  void CopyInCuda(std::uintptr_t source, std::uintptr_t target, std::size_t bytes, std::uintptr_t stream) const;
  void CopyInOpenCL(const Buffer & source, std::size_t from, const Buffer & target, std::size_t to, std::size_t bytes);

  void * m_Context = nullptr;
  std::uintptr_t m_Address = 0;
  Buffer m_Buffer;
  std::mutex m_Mutex;
};

} // namespace lamino::python
