#pragma once

/** Where the Data Exchange (DXchange) format keeps each part of a scan. */
namespace lamino::exchange
{
constexpr const char * Data = "/exchange/data";
constexpr const char * Flats = "/exchange/data_white";
constexpr const char * Darks = "/exchange/data_dark";
constexpr const char * Angles = "/exchange/theta";
constexpr const char * FlatAngles = "/exchange/theta_white";
} // namespace lamino::exchange
