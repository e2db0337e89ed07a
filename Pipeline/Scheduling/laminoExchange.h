// Values that the ranks of a job tell each other.
#pragma once

#include "laminoGeometryEstimator.h"
#include "laminoProgress.h"
#include "laminoRanks.h"
#include "laminoSampleExtent.h"

#include <nlohmann/json.hpp>

namespace lamino
{

/** Found by nlohmann::json through their names. NOLINTBEGIN(readability-identifier-naming) */
inline void to_json(nlohmann::json & json, const SampleExtent & sample)
{
  const auto toList = [](const auto & range) {
    return range ? std::vector{ *range } : std::vector<std::array<double, 2>>();
  };
  json = { toList(sample.columns), toList(sample.heights), sample.isWiderThanField, sample.edgeShare,
           sample.resolution };
}

inline void from_json(const nlohmann::json & json, SampleExtent & sample)
{
  const auto toRange = [](const nlohmann::json & list) {
    return list.empty() ? std::nullopt : std::optional(list[0].get<std::array<double, 2>>());
  };
  sample = { toRange(json[0]), json[2].get<bool>(), json[3].get<double>(), toRange(json[1]), json[4].get<double>() };
}
/** Only the values, without their uncertainties. */
inline void to_json(nlohmann::json & json, const Alignment & found)
{
  json = { found.center.value, found.tilt.value, found.roll.value, found.shifts };
  if (const auto & plane = found.plane)
    json.push_back({ plane->rotateX.value, plane->rotateY.value, plane->height, plane->thickness });
}

inline void from_json(const nlohmann::json & json, Alignment & found)
{
  const auto get = [](const nlohmann::json & value) { return Estimate{ value.get<double>(), {} }; };
  found = { get(json[0]), get(json[1]), get(json[2]), json[3].get<std::vector<Shift>>() };
  if (json.size() > 4)
    found.plane = { get(json[4][0]), get(json[4][1]), json[4][2].get<double>(), json[4][3].get<double>() };
}
// NOLINTEND(readability-identifier-naming)

/** Each rank's value. */
inline std::vector<nlohmann::json> Exchange(const Ranks & ranks,
                                            const nlohmann::json & own,
                                            const std::function<void()> & waiting)
{
  // A driver's names need not be valid UTF-8.
  const auto texts = ranks.Exchange(own.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), waiting);
  std::vector<nlohmann::json> values(texts.size());
  std::ranges::transform(texts, values.begin(), [](const auto & text) { return nlohmann::json::parse(text); });
  return values;
}

/** The first rank's value. */
template <typename T>
T Broadcast(const Ranks & ranks, const T & own, const ProgressCallback & progress)
{
  return Exchange(ranks, own,
                  [&] {
                    if (progress)
                      progress(0);
                  })[0]
    .template get<T>();
}

} // namespace lamino
