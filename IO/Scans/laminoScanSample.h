#pragma once

#include "laminoScan.h"

namespace lamino
{

/** What the views of a scan hold. */
enum class ViewKind
{
  Counts,
  Transmission,
  LineIntegrals
};

/** The error for a scan in which this share of the pixels is bad. */
[[noreturn]] void FailForBadPixels(const std::string & path, double share, ViewKind kind);

/** Some rows of a few views, flats and darks, which show within milliseconds what is wrong with a whole scan. */
class ScanSample
{
public:
  /** Throws for frames that cannot be read. */
  ScanSample(const Scan & scan, ViewKind kind);

  /** Throws if the views cannot be of their kind, or if most of their pixels are bad. */
  void Verify() const;

  /** What makes a result doubtful, in whole sentences. */
  std::vector<std::string> ListDoubts() const;

  /** The share of bad pixels in the median view that is not blank. */
  double FindBadShare() const { return m_BadShare; }

private:
  /** The same rows of one frame, at full width. */
  using Rows = std::vector<float>;

  /** Finds each view's levels: its transmission where there are flats, and else its values. Those of bad pixels are
   * NaN. */
  void FindLevels(const std::vector<Rows> & flats,
                  const std::vector<Rows> & darks,
                  const std::vector<double> & exposures);

  /** The level that `fraction` of the good pixels lie below, in some columns or all, and in one view or all. NaN
   * without any. */
  double FindLevel(double fraction,
                   const std::optional<ScanOptions::Range> & columns = {},
                   const Rows * only = nullptr) const;

  /** The share of the pixels in the chosen columns of which `holds` is true. */
  double FindShare(const std::function<bool(std::size_t)> & holds) const;

  /** The level of the air columns, relative to that of the bright parts, in the median view. NaN without air columns.
   */
  double MeasureAir() const;

  std::array<double, 2> FindEdgeLevels() const;

  /** Says what the views seem to be, if that is not their kind. */
  std::string DescribeOtherKind() const;

  const Scan & m_Scan;
  ViewKind m_Kind;
  std::size_t m_Width;
  std::vector<Rows> m_Views;
  std::vector<Rows> m_Levels;
  /** The pixels that are saturated in every flat. */
  std::vector<bool> m_IsFlatSaturated;
  double m_BadShare = 1;
};

} // namespace lamino
