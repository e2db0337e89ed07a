#include "laminoPreview.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <map>

namespace lamino
{

namespace
{

constexpr std::size_t Dot = 2;
constexpr std::size_t Left = 90;
constexpr std::size_t Width = 800;
constexpr std::size_t Margin = 30;
constexpr std::size_t Height = 240;

/** From values to pixels, over a range that ends at round numbers. */
struct Scale
{
  Scale(double lowest, double highest, double leastSpan, std::initializer_list<double> steps, std::size_t length)
    : pixels(static_cast<double>(length))
  {
    const double rough = std::max(highest - lowest, leastSpan) / 8;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    step = power * *std::lower_bound(steps.begin(), steps.end() - 1, rough / power);
    first = std::lround(std::floor(lowest / step));
    last = std::max(std::lround(std::ceil(highest / step)), first + 1);
  }

  std::size_t Place(double value) const
  {
    return std::lround((value / step - static_cast<double>(first)) / static_cast<double>(last - first) * pixels);
  }

  /** The place and the label of each round number. */
  std::map<std::size_t, std::string> ListTicks() const
  {
    std::map<std::size_t, std::string> ticks;
    for (long tick = first; tick <= last; ++tick)
      ticks[Place(static_cast<double>(tick) * step)] = fmt::format("{:.3g}", static_cast<double>(tick) * step);
    return ticks;
  }

  double pixels;
  double step;
  long first;
  long last;
};

void Fill(Preview & plot, std::size_t left, std::size_t top, std::size_t width, std::size_t height, float grey)
{
  for (std::size_t y = top; y < top + height; ++y)
    std::fill_n(&plot.At(left, y), width, grey);
}

} // namespace

std::unique_ptr<Preview> MakeShiftPlot(const std::string & fileName, bool overwrite)
{
  return std::make_unique<Preview>(fileName, overwrite,
                                   itk::Size<2>{ { Left + Width + 2 * Margin, 2 * Height + 4 * Margin } }, nullptr);
}

void PlotShifts(Preview & plot, const std::vector<double> & degrees, const std::vector<std::array<double, 2>> & shifts)
{
  const auto [firstAngle, lastAngle] = std::ranges::minmax_element(degrees);
  const Scale across(*firstAngle, *lastAngle, 1, { 1, 1.5, 3, 4.5, 9, 10 }, Width);
  for (std::size_t axis = 0; axis < 2; ++axis)
  {
    const auto [lowest, highest] = std::minmax_element(
      shifts.begin(), shifts.end(), [&](const auto & one, const auto & other) { return one[axis] < other[axis]; });
    const Scale up((*lowest)[axis], (*highest)[axis], 0.1, { 1, 2, 5, 10 }, Height);
    const std::size_t top = Margin + axis * (Height + 2 * Margin);
    Fill(plot, Left, top, Width, Height, 1);
    plot.Print(axis == 0 ? "du" : "dv", Left, top - 9 * Dot - 2, Dot + 1);
    for (const auto & [x, label] : across.ListTicks())
    {
      Fill(plot, Left + x, top, 1, Height, 0.8F);
      plot.Print(label, Left + x - 2 * Dot * label.size(), top + Height + 4 * Dot, Dot);
    }
    for (const auto & [y, label] : up.ListTicks())
    {
      Fill(plot, Left, top + Height - y, Width, 1, 0.8F);
      plot.Print(label, Left - 4 * Dot * (label.size() + 1), top + Height - y - 2 * Dot, Dot);
    }
    for (std::size_t view = 0; view < shifts.size(); ++view)
      Fill(plot, Left + across.Place(degrees[view]) - 1, top + Height - up.Place(shifts[view][axis]) - 1, 3, 3,
           -HUGE_VALF);
    // Enough black for the grey scale to start there.
    Fill(plot, Left, top + Height, Width, 1, 0);
  }
}

} // namespace lamino
