#pragma once

#include <cstdint>
#include <vector>

namespace lamino
{

/** What flats and darks do not put right. */
struct DetectorFaults
{
  /** The share of each view's pixels that get a half to a whole open beam on top, up to 0.1. */
  double zingers = 0;
  /** In the views, a twentieth of the columns and a hundredth of the pixels have a gain that is off by a half to the
   * whole of this, up to 0.5. */
  double stripes = 0;
  /** Over the scan, bands of the beam grow or fade by up to this share, at most 0.5. */
  double flatDrift = 0;
};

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
