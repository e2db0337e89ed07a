#pragma once

#include "laminoCalibration.h"

#include <map>

namespace lamino
{

/** The lines KEY=VALUE with which ImageJ describes a TIFF file. */
class ImageJKeys
{
public:
  /** Has no keys for another program's `description`. */
  explicit ImageJKeys(const std::string & description);

  /** The keys for all but the spacing along x and y, which goes into the resolution tags. */
  static std::string Format(const Calibration & calibration);

  bool IsEmpty() const { return m_Values.empty(); }
  std::string Get(const std::string & key, const std::string & otherwise = {}) const;
  double GetNumber(const std::string & key, double otherwise) const;

  /** At least 1. */
  std::size_t GetCount(const std::string & key) const;

  /** In UTF-8. */
  std::string GetUnit(const std::string & key, const std::string & otherwise) const;

  /** Sets the origin and the direction of a `calibration` that has its spacing. */
  void Place(Calibration & calibration) const;

private:
  std::map<std::string, std::string> m_Values;
};

} // namespace lamino
