#pragma once

#include <vector>

namespace lamino
{

using Runs = std::vector<std::pair<std::size_t, std::size_t>>;

/** The first and the count of each run among `count` items, where `continues` says whether an item follows on from the
 * one before. */
template <typename TPredicate>
Runs FindRuns(std::size_t count, const TPredicate & continues)
{
  Runs runs;
  for (std::size_t item = 0; item < count; ++item)
    if (item > 0 && continues(item))
      ++runs.back().second;
    else
      runs.emplace_back(item, 1);
  return runs;
}

} // namespace lamino
