#pragma once

#include "laminoDeviceInfo.h"

#include <atomic>
#include <memory>
#include <mutex>

#pragma GCC visibility push(default)
namespace lamino
{

class BufferPool;
class FFTPlans;
class ProgramCache;
class StagingPool;

/** An open OpenCL device with its queues and caches. Any number of threads may share one. */
class Device : public std::enable_shared_from_this<Device>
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

  /** Opens each device of a choice of several: "all", or names and indices with commas between them. Where `sharers`
   * processes make the same choice, this one gets its own part of them, or else one of the best. */
  static std::vector<Pointer> OpenAll(const std::string & choice = {}, std::size_t own = 0, std::size_t sharers = 1);

  /** The device of filters that were given none. Open() chooses it on first use. */
  static Pointer GetDefault();
  static void SetDefault(Pointer device);

  /** What one job may take of a device, and of the host for it. */
  struct Allowance
  {
    std::size_t memory;
    /** The part of it that VkFFT may allocate for itself. */
    std::size_t foreignMemory;
    /** As in DeviceInfo. */
    std::size_t batchMemory;
    std::size_t stagingMemory;
  };

  explicit Device(DeviceInfo info);

  /** A share of `whole` with its own buffers, which never take more than allowed and are freed with it. */
  Device(Pointer whole, const Allowance & allowance);

  Device(const Device &) = delete;
  Device & operator=(const Device &) = delete;
  ~Device();

  const DeviceInfo & GetInfo() const { return m_Info; }

  /** That of the whole device, for what must not depend on a share's size. */
  const DeviceInfo & GetWholeInfo() const { return m_Whole ? m_Whole->GetWholeInfo() : m_Info; }

  /** Only while no other thread uses the device. */
  void SetTunedShapes(TunedShapes shapes) { m_Info.tunedShapes = std::move(shapes); }

  const cl::Context & GetContext() const { return m_Context; }
  Statistics & GetStatistics() { return *m_Statistics; }

  /** Kernels run in order on one queue. Each direction of transfer has its own, so that it overlaps with them. */
  const cl::CommandQueue & GetComputeQueue() const { return m_ComputeQueue; }
  const cl::CommandQueue & GetUploadQueue() const { return m_UploadQueue; }
  const cl::CommandQueue & GetDownloadQueue() const { return m_DownloadQueue; }

  BufferPool & GetBufferPool() { return *m_BufferPool; }
  FFTPlans & GetFFTPlans() { return *m_FFTPlans; }
  ProgramCache & GetProgramCache() { return *m_ProgramCache; }
  StagingPool & GetStagingPool() { return *m_StagingPool; }

  /** To hold while a command is queued. It locks only where the driver needs that. */
  std::unique_lock<std::mutex> TakeTurn();

  /** Waits for all queued work. */
  void Finish() const;

private:
  /** Owns the caches that a share uses. */
  Pointer m_Whole;
  DeviceInfo m_Info;
  cl::Context m_Context;
  cl::CommandQueue m_ComputeQueue;
  cl::CommandQueue m_UploadQueue;
  cl::CommandQueue m_DownloadQueue;
  std::shared_ptr<Statistics> m_Statistics;
  std::shared_ptr<std::mutex> m_Turn;
  std::unique_ptr<BufferPool> m_BufferPool;
  std::shared_ptr<FFTPlans> m_FFTPlans;
  std::shared_ptr<ProgramCache> m_ProgramCache;
  std::unique_ptr<StagingPool> m_StagingPool;
};

} // namespace lamino
#pragma GCC visibility pop
