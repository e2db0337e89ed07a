#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace lamino
{

/** What the ramp is multiplied by to damp noise, from none to the smoothest. */
enum class RampWindow
{
  Ramp,
  SheppLogan,
  Cosine,
  Hamming,
  Hann,
  Parzen
};

/** The windows by their names on the command line. */
const std::map<std::string, RampWindow> & GetRampWindowsByName();

/** What a transform of the ramp filter covers, apart from the roll. */
struct RampPlane
{
  /** The rows were widened for an offset axis, so their length is no longer the detector's. */
  bool isWidened = false;
  /** A further weight depends on the frequency down the columns. */
  bool spansRows = false;
};

/** The ramp filter in frequency space, for one detector. */
struct RampResponse
{
  /** `size` and `pixelSize` are along columns and rows. Unless there is roll or the plane spans rows, pass one row. */
  RampResponse(const std::array<std::size_t, 2> & size,
               const std::array<double, 2> & pixelSize,
               double roll,
               RampWindow window,
               const RampPlane & plane);

  /** The size of the transform. */
  static std::array<std::size_t, 2> Pad(const std::array<std::size_t, 2> & size,
                                        const std::array<double, 2> & pixelSize,
                                        double roll,
                                        const RampPlane & plane);

  /** The size of the transform. */
  std::array<std::size_t, 2> padded{};

  /** The response along the ramp's direction, from frequency 0 on. It includes the transform's normalisation. */
  std::vector<float> table;

  /** How many entries of the table one frequency bin of each axis is worth. */
  std::array<double, 2> step{};
};

} // namespace lamino
#pragma GCC visibility pop
