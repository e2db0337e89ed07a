#pragma once

#include "laminoGeometry.h"
#include "laminoPhantom.h"
#include "laminoProgress.h"
#include "laminoVolumeGrid.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** What flats and darks do not put right. */
struct DetectorFaults
{
  /** The share of each view's pixels that get a half to a whole open beam on top, up to 0.1. */
  double zingers = 0;
  /** In the views, a twentieth of the columns and a hundredth of the pixels have a gain that is off by a half to the
   * whole of this, up to 0.5. */
  double stripes = 0;
  /** Over the scan, bands of the beam grow or fade by up to this share, at most 0.5. */
  double flatDrift = 0;
};

/** A scan to simulate. */
struct Simulation
{
  /** Ends in .h5 or .hdf5. */
  std::string fileName;
  bool overwrite = false;
  Phantom phantom;
  Geometry::ConstPointer geometry;
  /** Columns and rows. */
  itk::Size<2> detectorSize{ { 0, 0 } };
  /** The mean count of a pixel in the open beam, with Poisson noise. 0 gives 50,000 counts without noise. */
  double photons = 0;
  DetectorFaults faults;
  /** How the scan was made, if not empty. See laminoRecord.h. */
  std::string record;
  /** Turns the phantom, as MakeVolumeGrid() turns a grid. */
  Rotation lean{};
};

/** The shifts of an unsteady stage: a normal `jitter` of that standard deviation, and a smooth `drift` over that range,
 * both in pixels. */
std::vector<Shift> DrawShifts(std::size_t views, double jitter, double drift);

/** Writes a Data Exchange scan with flats and darks, as a detector with uneven gain and offset would record it. */
void Simulate(const Simulation & simulation, const ProgressCallback & progress = {});

} // namespace lamino
#pragma GCC visibility pop
