#pragma once

#include "laminoGeometry.h"
#include "laminoPhantom.h"
#include "laminoProgress.h"
#include "laminoSimulatedDetector.h"

namespace lamino
{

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
};

/** Writes a Data Exchange scan with flats and darks, as a detector with uneven gain and offset would record it. */
void Simulate(const Simulation & simulation, const ProgressCallback & progress = {});

} // namespace lamino
