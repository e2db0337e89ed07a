#include "laminoElementwise.h"

#include "laminoTransfer.h"

#include <cmath>

namespace lamino
{
namespace
{

/** The dot product, and the largest of `first`. */
std::pair<double, double> Reduce(const Buffer & first, const Buffer & second)
{
  const Device::Pointer & device = first.GetDevice();
  const cl_ulong count = first.GetSize() / sizeof(float);
  const cl_ulong items = std::min<cl_ulong>(count, device->GetInfo().computeUnits * 1024);
  const Buffer results(device, items * sizeof(cl_float2));
  Kernel(device, GetSolverSource(device->GetInfo()), "reduce").Run({ items }, count, first, second, items, results);
  std::pair total(0.0, -HUGE_VAL);
  for (const cl_float2 & result : DownloadTable<cl_float2>(results))
    total = { total.first + result.s[0], std::max<double>(total.second, result.s[1]) };
  return total;
}

} // namespace

ProgramSource GetSolverSource(const DeviceInfo & device)
{
  return ProgramSource::Library("Solver.cl").Define("RUN", device.vectorWidth > 1 ? 256 : 4);
}

double GetDotProduct(const Buffer & first, const Buffer & second)
{
  return Reduce(first, second).first;
}

double FindLargest(const Buffer & values)
{
  return Reduce(values, values).second;
}

Buffer MakeZeros(const Device::Pointer & device, std::size_t bytes)
{
  Buffer zeros(device, bytes);
  zeros.FillWithZeros();
  return zeros;
}

Buffer MakeCopy(const Buffer & values)
{
  Buffer copy(values.GetDevice(), values.GetSize());
  CopyBytes(values, 0, copy, 0, values.GetSize());
  return copy;
}

} // namespace lamino
