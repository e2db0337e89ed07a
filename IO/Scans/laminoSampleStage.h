#pragma once

#include <array>
#include <string>
#include <vector>

namespace lamino
{

/** What a file states about the motors that carry the sample, in millimetres and radians. */
struct SampleStage
{
  /** Where a motor sits, in relation to the rotation. */
  enum class Mount
  {
    Below,
    OnTop,
    /** It may be either, but its direction is fixed in the laboratory. */
    Unstated
  };

  struct Motor
  {
    std::string dataset;
    /** In each view. */
    std::vector<double> values;
    /** From the least to the greatest of them. It is infinite if their unit is unknown. */
    double travel = 0;
    /** Likewise, for a rotation other than the scan's. */
    double swing = 0;
    /** Along a, w and b of docs/geometry.md. On top of the rotation it is along a, t and z, at a turn of 0. */
    std::array<double, 3> direction{};
    Mount mount = Mount::Unstated;
    /** Why its values cannot be used, as a clause. Empty if they can. */
    std::string doubt;
  };

  std::vector<Motor> motors;
  /** Of the rotation that carries motors, in each view, from a towards t. */
  std::vector<double> turns;
};

} // namespace lamino
