#pragma once

#include "laminoHDF5StackSource.h"

namespace lamino
{

/** Where the Data Exchange (DXchange) format keeps each part of a scan. */
namespace exchange
{
constexpr const char * Data = "/exchange/data";
constexpr const char * Flats = "/exchange/data_white";
constexpr const char * Darks = "/exchange/data_dark";
constexpr const char * Angles = "/exchange/theta";
} // namespace exchange

/** A scan in a Data Exchange HDF5 file. Opening it checks the views and angles, and reads no pixels. */
class DataExchangeScan
{
public:
  explicit DataExchangeScan(const std::filesystem::path & path);

  /** Columns, rows and views. */
  itk::Size<3> GetSize() const { return GetStackSize(m_Views); }

  /** In radians. */
  const std::vector<double> & GetAngles() const { return m_Angles; }

  /** Whether the views can be read as 16-bit unsigned pixels, which upload faster than floats. */
  bool HasUnsigned16BitViews() const { return m_Views.FitsIn(typeid(std::uint16_t)); }

  template <typename TPixel = float>
  typename HDF5StackSource<TPixel>::Pointer ReadViews(double pixelSize = 1) const
  {
    return HDF5StackSource<TPixel>::New(m_Views, pixelSize);
  }

  /** Null when the file has none. */
  HDF5StackSource<float>::Pointer ReadFlats() const { return ReadFrames(exchange::Flats); }
  HDF5StackSource<float>::Pointer ReadDarks() const { return ReadFrames(exchange::Darks); }

private:
  HDF5StackSource<float>::Pointer ReadFrames(const char * name) const;

  HDF5Object m_File;
  HDF5Object m_Views;
  std::vector<double> m_Angles;
};

} // namespace lamino
