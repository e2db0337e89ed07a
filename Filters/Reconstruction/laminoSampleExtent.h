#pragma once

#include "laminoDevice.h"
#include "laminoGeometry.h"

#include <set>

#pragma GCC visibility push(default)
namespace lamino
{

/** Where a scan's sample lies, as far as a few dozen of its views show. A default one says nothing. */
struct SampleExtent
{
  /** About this many views are enough. */
  static constexpr std::size_t EnoughViews = 48;

  /** Requests every `viewStep`th of `views`, which are line integrals. Only neighbours go into one batch.
   * `findBlankViews` is optional, and is asked after that. */
  static SampleExtent Survey(const Device::Pointer & device,
                             ProjectionImage * views,
                             const Trajectory & trajectory,
                             std::size_t viewStep,
                             std::size_t viewsPerBatch,
                             const std::function<std::set<std::size_t>()> & findBlankViews);

  /** Every this many views are about enough, and are spread well over the turn. */
  static std::size_t ChooseViewStep(const Trajectory & trajectory);

  /** The first and last column that it covers in any view. They lie past an edge that it touches. */
  std::optional<std::array<double, 2>> columns;
  /** Whether it reaches further from the axis than the detector does. */
  bool isWiderThanField = false;
  /** The mean line integral at the detector's further edge, as a share of that on the axis. */
  double edgeShare = 0;
  /** The lowest and highest physical z that it must reach to explain the views. */
  std::optional<std::array<double, 2>> heights;
  /** The length of a pixel in the binned views that showed this. */
  double resolution = 0;
};

/** How far from the axis the detector reaches, and whether the rays cross the slices at 10 degrees or more. */
struct Field
{
  explicit Field(const Trajectory & trajectory);

  double radius = 0;
  bool isTilted;
};

} // namespace lamino
#pragma GCC visibility pop
