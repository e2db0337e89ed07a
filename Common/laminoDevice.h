#pragma once

#include "laminoDeviceInfo.h"

#include <atomic>
#include <memory>

namespace lamino
{

class BufferPool;
class FFTPlans;
class ProgramCache;
class StagingPool;

/** An open OpenCL device with its queues and caches. Any number of threads may share one. */
class Device
{
public:
  using Pointer = std::shared_ptr<Device>;

  /** Counts since the device was opened. Transfers are those of images, not of small tables. */
  struct Statistics
  {
    std::atomic<std::size_t> uploads{ 0 };
    std::atomic<std::size_t> downloads{ 0 };
    std::atomic<std::size_t> compilations{ 0 };
  };

  /** Opens the best working device that `choice` names (see MatchDevices). Empty means `$LAMINO_DEVICE`, or any. */
  static Pointer Open(const std::string & choice = {});

  /** The device of filters that were given none. Open() chooses it on first use. */
  static Pointer GetDefault();
  static void SetDefault(Pointer device);

  explicit Device(DeviceInfo info);
  Device(const Device &) = delete;
  Device & operator=(const Device &) = delete;
  ~Device();

  const DeviceInfo & GetInfo() const { return m_Info; }
  const cl::Context & GetContext() const { return m_Context; }
  Statistics & GetStatistics() { return m_Statistics; }

  /** Kernels run in order on one queue. Each direction of transfer has its own, so that it overlaps with them. */
  const cl::CommandQueue & GetComputeQueue() const { return m_ComputeQueue; }
  const cl::CommandQueue & GetUploadQueue() const { return m_UploadQueue; }
  const cl::CommandQueue & GetDownloadQueue() const { return m_DownloadQueue; }

  BufferPool & GetBufferPool() { return *m_BufferPool; }
  FFTPlans & GetFFTPlans() { return *m_FFTPlans; }
  ProgramCache & GetProgramCache() { return *m_ProgramCache; }
  StagingPool & GetStagingPool() { return *m_StagingPool; }

  /** Waits for all queued work. */
  void Finish() const;

private:
  DeviceInfo m_Info;
  cl::Context m_Context;
  cl::CommandQueue m_ComputeQueue;
  cl::CommandQueue m_UploadQueue;
  cl::CommandQueue m_DownloadQueue;
  Statistics m_Statistics;
  std::unique_ptr<BufferPool> m_BufferPool;
  std::unique_ptr<FFTPlans> m_FFTPlans;
  std::unique_ptr<ProgramCache> m_ProgramCache;
  std::unique_ptr<StagingPool> m_StagingPool;
};

} // namespace lamino
