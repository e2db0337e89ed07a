#include "laminoMedianNetwork.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace lamino
{
namespace
{

/** Indices of values in the network, in rising order of the values. */
using List = std::vector<std::size_t>;

/** A box of input pixels: the first, and one past the last. */
using Span = std::pair<Extent, Extent>;

std::size_t CountPixels(const Span & span)
{
  return (span.second[0] - span.first[0]) * (span.second[1] - span.first[1]) * (span.second[2] - span.first[2]);
}

Span Restrict(Span span, std::size_t axis, std::size_t first, std::size_t end)
{
  span.first[axis] = first;
  span.second[axis] = end;
  return span;
}

List TakeEveryOther(const List & list, std::size_t first)
{
  List taken;
  for (std::size_t index = first; index < list.size(); index += 2)
    taken.push_back(list[index]);
  return taken;
}

/** Describes more work than is needed. Only what a median depends on is written out. */
class Generator
{
public:
  Generator(const Extent & radius, const Extent & block)
    : m_Radius(radius)
    , m_WindowPixels(CountPixels(GetCore({ {}, { 1, 1, 1 } })))
  {
    Start({ {}, block });
  }

  MedianNetwork Write() const
  {
    std::vector<bool> isNeeded(m_Values.size());
    for (const auto & [value, at] : m_Medians)
      isNeeded[value] = true;
    for (std::size_t index = m_Values.size(); index-- > 0;)
      if (isNeeded[index] && m_Values[index].function != nullptr)
        isNeeded[m_Values[index].first] = isNeeded[m_Values[index].second] = true;

    MedianNetwork network;
    for (std::size_t index = 0; index < m_Values.size(); ++index)
    {
      const Value & value = m_Values[index];
      if (!isNeeded[index])
        continue;
      if (value.function == nullptr)
        network.code += fmt::format("KeyN v{}=GET({});", index, fmt::join(value.pixel, ","));
      else
        network.code += fmt::format("KeyN v{}={}(v{},v{});", index, value.function, value.first, value.second);
      network.operations += value.function != nullptr ? 1 : 0;
    }
    // Stores have branches, which would keep the compiler from reading ahead.
    for (const auto & [value, at] : m_Medians)
      network.code += fmt::format("PUT({},v{});", fmt::join(at, ","), value);
    return network;
  }

private:
  /** A function of two earlier values, or else a pixel. */
  struct Value
  {
    const char * function;
    std::size_t first;
    std::size_t second;
    Extent pixel;
  };

  /** The pixels that are in the window of every one of `outputs`. */
  Span GetCore(const Span & outputs) const
  {
    Span core;
    for (std::size_t axis = 0; axis < 3; ++axis)
      core = Restrict(core, axis, outputs.second[axis] - 1, outputs.first[axis] + 2 * m_Radius[axis] + 1);
    return core;
  }

  void AppendInOrder(List & list, std::size_t first, std::size_t second)
  {
    for (const char * function : { "min", "max" })
    {
      list.push_back(m_Values.size());
      m_Values.push_back({ function, first, second, {} });
    }
  }

  /** Batcher's odd-even merge, for any two lengths. */
  List Merge(const List & first, const List & second)
  {
    if (first.empty() || second.empty())
      return first.empty() ? second : first;
    List merged;
    if (first.size() == 1 && second.size() == 1)
    {
      AppendInOrder(merged, first[0], second[0]);
      return merged;
    }
    const List even = Merge(TakeEveryOther(first, 0), TakeEveryOther(second, 0));
    const List odd = Merge(TakeEveryOther(first, 1), TakeEveryOther(second, 1));
    merged.push_back(even[0]);
    for (std::size_t index = 0; index < odd.size() || index + 1 < even.size(); ++index)
    {
      if (index < odd.size() && index + 1 < even.size())
        AppendInOrder(merged, odd[index], even[index + 1]);
      else
        merged.push_back(index < odd.size() ? odd[index] : even[index + 1]);
    }
    return merged;
  }

  /** Sorts two parts and merges them. The cut reuses as much as it can, and is otherwise in the middle. */
  const List & Sort(const Span & span)
  {
    if (const auto found = m_Sorted.find(span); found != m_Sorted.end())
      return found->second;
    if (CountPixels(span) == 1)
    {
      m_Values.push_back({ nullptr, 0, 0, span.first });
      return m_Sorted[span] = { m_Values.size() - 1 };
    }
    const auto countReused = [&](const Span & part) {
      return CountPixels(part) > 1 && m_Sorted.contains(part) ? CountPixels(part) : 0;
    };
    std::pair<Span, Span> best;
    std::pair<std::size_t, std::size_t> bestScore;
    for (std::size_t axis = 0; axis < 3; ++axis)
      for (std::size_t cut = span.first[axis] + 1; cut < span.second[axis]; ++cut)
      {
        const std::pair parts(Restrict(span, axis, span.first[axis], cut),
                              Restrict(span, axis, cut, span.second[axis]));
        const std::pair score(countReused(parts.first) + countReused(parts.second),
                              std::min(CountPixels(parts.first), CountPixels(parts.second)));
        if (score > bestScore)
        {
          bestScore = score;
          best = parts;
        }
      }
    const List & first = Sort(best.first);
    return m_Sorted[span] = Merge(first, Sort(best.second));
  }

  /** Outputs further apart than a window have no core in common, but still share pixels and sorted layers. */
  void Start(const Span & outputs)
  {
    for (std::size_t axis = 0; axis < 3; ++axis)
      if (const std::size_t count = outputs.second[axis] - outputs.first[axis]; count > 2 * m_Radius[axis] + 1)
      {
        Start(Restrict(outputs, axis, outputs.first[axis], outputs.first[axis] + count / 2));
        return Start(Restrict(outputs, axis, outputs.first[axis] + count / 2, outputs.second[axis]));
      }
    Descend(outputs, Sort(GetCore(outputs)), 0);
  }

  /** `candidates` are the sorted pixels of the core, less `dropped` that are below every median. */
  void Descend(const Span & outputs, List candidates, std::size_t dropped)
  {
    const Span core = GetCore(outputs);
    const std::size_t rank = m_WindowPixels / 2 - dropped;
    const std::size_t tooLow = rank - std::min(rank, m_WindowPixels - CountPixels(core));
    candidates.resize(std::min(candidates.size(), rank + 1));
    candidates.erase(candidates.begin(), candidates.begin() + static_cast<std::ptrdiff_t>(tooLow));
    if (CountPixels(outputs) == 1)
    {
      m_Medians.emplace_back(candidates.at(0), outputs.first);
      return;
    }

    const auto countAlong = [&](std::size_t axis) { return outputs.second[axis] - outputs.first[axis]; };
    std::size_t axis = 0;
    for (std::size_t other = 1; other < 3; ++other)
      axis = countAlong(other) >= countAlong(axis) ? other : axis;
    // Both halves will need the layers beside the core on the other axes, each a little longer.
    for (std::size_t other = 0; other < 3; ++other)
      for (std::size_t step = 1; other != axis && step < countAlong(other); ++step)
      {
        Sort(Restrict(core, other, core.first[other] - step, core.first[other] - step + 1));
        Sort(Restrict(core, other, core.second[other] + step - 1, core.second[other] + step));
      }

    const std::size_t middle = outputs.first[axis] + countAlong(axis) / 2;
    for (const bool isFirst : { true, false })
    {
      const Span half =
        Restrict(outputs, axis, isFirst ? outputs.first[axis] : middle, isFirst ? middle : outputs.second[axis]);
      const Span wider = GetCore(half);
      const Span added = Restrict(core, axis, isFirst ? wider.first[axis] : core.second[axis],
                                  isFirst ? core.first[axis] : wider.second[axis]);
      for (std::size_t layer = added.first[axis]; layer < added.second[axis]; ++layer)
        Sort(Restrict(added, axis, layer, layer + 1));
      Descend(half, Merge(candidates, Sort(added)), dropped + tooLow);
    }
  }

  Extent m_Radius;
  std::size_t m_WindowPixels;
  std::vector<Value> m_Values;
  std::map<Span, List> m_Sorted;
  std::vector<std::pair<std::size_t, Extent>> m_Medians;
};

} // namespace

MedianNetwork GenerateMedianNetwork(const Extent & radius, const Extent & block)
{
  return Generator(radius, block).Write();
}

} // namespace lamino
