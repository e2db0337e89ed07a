#pragma once

#include "laminoFFT.h"
#include "laminoKernel.h"

namespace lamino
{

/** A filter with a real and even response, on planes (rows or whole views) that are continued by their edge values. */
struct FourierPlanes
{
  /** The most bytes of padded planes at a time, unless one pair of them is larger. */
  static std::size_t GetScratchLimit(const DeviceInfo & device);

  /** Filters `views` in place and multiplies each by its weight. The transforms do not normalise.
   * `queued` gets the fraction done after each launch. */
  void Filter(const Buffer & views,
              const std::vector<float> & weights,
              const std::function<void(double)> & queued) const;

  /** It includes FourierPlanes.cl, and has a kernel `multiply` that takes `response` and `step`. */
  ProgramSource source;
  std::array<std::size_t, 2> size;
  std::array<std::size_t, 2> padded;
  Buffer response;
  std::array<double, 2> step;
  /** Optional. Changes the spectra of some pairs of planes further. It gets the index of the first plane. */
  std::function<void(const Buffer &, const FFTShape &, std::size_t)> reweigh = {};
};

} // namespace lamino
