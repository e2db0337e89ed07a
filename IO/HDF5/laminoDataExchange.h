#pragma once

#include "laminoCalibration.h"
#include "laminoHDF5.h"

/** Where the Data Exchange (DXchange) format keeps each part of a scan. */
namespace lamino::exchange
{
constexpr const char * Data = "/exchange/data";
constexpr const char * Flats = "/exchange/data_white";
constexpr const char * Darks = "/exchange/data_dark";
constexpr const char * Angles = "/exchange/theta";
constexpr const char * FlatAngles = "/exchange/theta_white";

/** Takes radians, and writes degrees. */
void WriteAngles(const HDF5Object & file, const char * name, std::vector<double> angles);

/** The attributes of a volume's dataset. */
void WriteCalibration(const HDF5Object & dataset, const Calibration & calibration);
Calibration ReadCalibration(const HDF5Object & dataset);

/** Throws unless a scan can be written under this name. */
void VerifyName(const std::string & fileName);
} // namespace lamino::exchange
