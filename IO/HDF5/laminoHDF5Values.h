// Small datasets and attributes that describe a scan.
#pragma once

#include "laminoHDF5.h"

namespace lamino
{

/** The attribute `units` or `unit`, or empty. */
std::string GetUnit(const HDF5Object & dataset);

/** The millimetres in a dataset's unit, or in `usualUnit` if it states none. */
std::optional<double> FindLengthScale(const HDF5Object & dataset, const char * usualUnit = "");

/** The first value, in millimetres. Throws unless it is positive and has a known unit. */
double ReadLength(const HDF5Object & dataset, const char * usualUnit = "");

/** The texts of a dataset, as they are stored. Numbers are printed. */
std::vector<std::string> ReadTexts(const HDF5Object & dataset);

/** Likewise, but trimmed and in lower case. */
std::vector<std::string> ReadWords(const HDF5Object & dataset);

/** The first of those in the dataset `name`. Empty without one. */
std::string ReadWord(const HDF5Object & file, const std::string & name);

/** A number in an attribute of any group or dataset. Empty if there is no such number. */
std::optional<double> FindNumberAttribute(const HDF5Object & object, const std::string & name);

} // namespace lamino
