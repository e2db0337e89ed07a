#pragma once

#include "laminoCalibration.h"
#include "laminoFrameReader.h"

namespace lamino
{

struct VolumeHeader;

/** A caller's array, which stands in for a file. Its name works wherever a scan or a volume is named. */
struct Loan
{
  using Pointer = std::shared_ptr<const Loan>;

  /** Gives it a name such as "<flats 3>", which holds while the result lives. */
  static Pointer Lend(const std::string & role, Loan loan);

  /** Null for any other name. */
  static Pointer Find(const std::string & name);

  /** To be read. */
  FrameReader::Pointer frames;
  Calibration calibration = {};
  std::string record = {};
  /** To be written: it gives room for a volume's packed voxels, and is asked again if the header changes. */
  std::function<float *(const VolumeHeader &)> receive = {};
  std::string name = {};
};

} // namespace lamino
