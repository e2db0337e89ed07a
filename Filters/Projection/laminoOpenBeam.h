#pragma once

#include "laminoExposures.h"
#include "laminoKernel.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** What a detector's flats and darks say: each pixel's dark, and its range above that at the time of each set of
 * flats. The range of a dead or hot pixel is NaN. */
class OpenBeam
{
public:
  struct Stack
  {
    /** Gives some rows of all frames, packed on the device. */
    std::function<Buffer(std::size_t firstRow, std::size_t rows)> fetch;
    std::size_t count = 0;
  };

  /** `flatTimes` and `saturation` are as in FlatFieldCorrectionImageFilter. `darks` may be empty. */
  OpenBeam(const Device::Pointer & device,
           const std::type_info & pixel,
           const std::array<std::size_t, 2> & frame,
           const Stack & flats,
           const std::vector<double> & flatTimes,
           const Stack & darks,
           const Exposures & exposures,
           double saturation);

  const Buffer & GetDark() const { return m_Dark; }

  /** A frame for each set, at an exposure of 1. */
  const Buffer & GetRanges() const { return m_Ranges; }

  /** The index of the set at `time`, with a fraction between two sets. */
  double Locate(double time) const;

private:
  void MarkDefects(const ProgramSource & source, const std::array<std::size_t, 2> & frame) const;

  std::vector<double> m_Times;
  Buffer m_Dark;
  Buffer m_Ranges;
};

/** Throws unless there are none, or a positive one for each of `count` frames. `what` is their name. */
void VerifyExposures(const std::vector<double> & exposures, std::size_t count, const char * what);

} // namespace lamino
#pragma GCC visibility pop
