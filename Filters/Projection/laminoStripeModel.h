#pragma once

#include <array>
#include <memory>
#include <vector>

namespace lamino
{

/** What one pass over a stack finds for each detector pixel: its mean in each sector of the scan, or at each rank. */
struct StripeProfiles
{
  static constexpr std::size_t Count = 16;
  static constexpr std::size_t MinWidth = 9;

  /** A row of one profile. Profile `Count` is how much the row's curvature varies over the scan. */
  const float * GetRow(std::size_t profile, std::size_t row) const { return &values[profile * stride + row * width]; }

  std::size_t width;
  std::size_t height;
  /** Whether the profiles are ranks, of enough views each to tell a bend from chance. */
  bool showBends;
  std::size_t stride;
  std::unique_ptr<float[]> values;
};

/** The errors of a detector's pixels. */
struct StripeModel
{
  /** A pixel that follows no rule, and how far away the sound ones on its left and right are. */
  struct Gap
  {
    std::size_t pixel;
    std::size_t left;
    std::size_t right;
  };

  /** A pixel whose error depends on its value. It has `offsets` on top of its own at `levels`, and is linear between.
   */
  struct Bend
  {
    std::size_t pixel;
    std::array<float, StripeProfiles::Count> levels;
    std::array<float, StripeProfiles::Count> offsets;
  };

  explicit StripeModel(const StripeProfiles & profiles);

  /** One for each pixel. */
  std::vector<float> offsets;
  std::vector<Bend> bends;
  std::vector<Gap> gaps;
};

} // namespace lamino
