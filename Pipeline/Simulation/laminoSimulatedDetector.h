#pragma once

#include "laminoSimulation.h"

#include <cstdint>
#include <vector>

namespace lamino
{

/** Turns line integrals into counts, with an uneven gain and offset. */
class SimulatedDetector
{
public:
  struct Exposure
  {
    const float * lineIntegrals;
    /** From 0 before the scan to 1 after it. */
    double time;
    bool isView;
  };

  /** `photons` is as in Simulation. */
  SimulatedDetector(std::size_t width, std::size_t height, double photons, const DetectorFaults & faults);

  bool Fits16Bits() const;

  /** Frame `index` of the scan. Its noise depends on nothing but that index. */
  void Expose(const Exposure & exposure, std::size_t index, std::uint32_t * counts) const;

private:
  struct Pixel
  {
    std::uint32_t dark;
    double beam;
    double gainError;
    double drift;
  };

  double m_Photons;
  DetectorFaults m_Faults;
  std::vector<Pixel> m_Pixels;
};

} // namespace lamino
