#pragma once

#include "laminoAngles.h"
#include "laminoGeometry.h"
#include "laminoRecord.h"

namespace lamino
{

/** What makes a scan other than a parallel beam on a circle. */
struct BeamOptions
{
  /** Throws if only one distance is given. */
  std::optional<ConeBeam> GetCone() const;

  /** In millimetres once a pixel size is known, and else in pixels. */
  std::optional<double> sourceToAxis;
  std::optional<double> sourceToDetector;
  /** A text file of ASTRA's vectors. */
  std::string vectors;
  /** The default is that rays have a length of 1, and sources do not lie there. */
  std::optional<bool> vectorsAreCone;
};

/** Throws for options that contradict each other. */
void VerifyAngleOptions(const AngleOptions & angles, const BeamOptions & beam);

/** Under the command's names for them. */
void AddToRecord(const AngleOptions & angles, const BeamOptions & beam, Record & record);

} // namespace lamino
