#pragma once

#include "laminoMosaicTile.h"

#include <complex>

namespace lamino::mosaic
{

/** A region's edges and small features. The filter takes out noise, and offsets, slopes and cupping. */
Voxels ReadDetail(const Tile & tile, const Region & region, bool smoothsZ);

/** How well the detail in a block of one tile correlates with another tile, for each whole shift of that. */
class ShiftMap
{
public:
  /** With `dampsGrids`, what repeats counts less, so that the traces under a ball grid can decide. */
  ShiftMap(const Tile & fixed, const Tile & moving, const Region & block, const itk::Size<3> & reach, bool dampsGrids);

  static std::size_t EstimateBytes(const itk::Size<3> & block, const itk::Size<3> & reach);

  /** NaN past the reach, and where too little is left to compare. */
  double GetCorrelation(const itk::Index<3> & shift) const;

  /** The geometric mean of both tiles' variances, in the voxels that are compared. */
  double GetVariance(const itk::Index<3> & shift) const;

  /** How many independent samples that rests on. Rings, grids and long traces make few. */
  double CountSamples(const itk::Index<3> & shift) const;

private:
  std::size_t Locate(const itk::Index<3> & shift) const;

  itk::Size<3> m_Reach;
  itk::Size<3> m_Size;
  /** So many voxels are too few to judge by. */
  double m_Sliver;
  /** Per shift, over the voxels that both measure: the sum of products and their count, and each one's squares. */
  std::vector<std::complex<float>> m_Products;
  std::vector<std::complex<float>> m_Squares;
  float m_LeastCount = 1;
  std::complex<float> m_LeastSquares;
};

} // namespace lamino::mosaic
