#pragma once

#include <vector>

namespace lamino
{

/** The line about which a scan's mean projection is most nearly its own mirror image. Over a full turn that is the
 * rotation axis, and whatever the sample leaves in the mean lies on both sides of it. Faulty pixels do not. */
class MirrorAxis
{
public:
  struct InRow
  {
    /** Whether `values` has something like its value at `column` near the mirrored column too. */
    bool IsMirrored(const std::vector<double> & values, std::size_t column) const;

    /** Whether the mirrored column is on a detector of this width at all. */
    bool HasImage(std::size_t column, std::size_t width) const
    {
      return sum > static_cast<long>(column) && sum + 1 < static_cast<long>(column + width);
    }

    /** A column and its mirror image add up to this. */
    long sum;
  };

  /** The line may lean by up to 3 degrees. */
  explicit MirrorAxis(const std::vector<std::vector<double>> & rows);

  InRow At(std::size_t row) const;

private:
  double m_MiddleRow;
  long m_Sum = 0;
  double m_SumPerRow = 0;
};

} // namespace lamino
