#pragma once

#include "laminoTestFiles.h"
#include "laminoTestHarness.h"
#include "laminoTestImages.h"

namespace lamino::testing
{

/** A scratch folder with a small simulated scan in `s.h5`. */
class WithScan : public InScratchFolder
{
protected:
  WithScan() { Succeed("lamino simulate s.h5 --width 64 --height 48 --views 90"); }

  /** Gives the volume of `s.h5`, and keeps what the command printed. */
  Image::Pointer Reconstruct(const std::string & options = {}, const std::string & environment = {})
  {
    m_Summary = Succeed(environment + " lamino reconstruct s.h5 --tilt 30 -o v.nrrd --overwrite " + options);
    return ReadVolume("v.nrrd");
  }

  /** Rewrites one dataset of the scan. */
  static void Edit(const std::string & name,
                   const std::function<void(Dataset &)> & change,
                   hid_t type = H5T_NATIVE_DOUBLE,
                   const std::string & units = {})
  {
    auto dataset = Dataset::Read("s.h5", "/exchange/" + name);
    change(dataset);
    dataset.Write("s.h5", "/exchange/" + name, type, units);
  }

  std::string m_Summary;
};

} // namespace lamino::testing
