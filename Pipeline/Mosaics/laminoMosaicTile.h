#pragma once

#include "laminoFrameReader.h"

#include <vnl/vnl_matrix_fixed.h>
#include <vnl/vnl_vector_fixed.h>

#include <optional>

namespace lamino::mosaic
{

using Vector = vnl_vector_fixed<double, 3>;
using Matrix = vnl_matrix_fixed<double, 3, 3>;
using Region = itk::ImageRegion<3>;
/** Packed, with NaN for what is not measured. */
using Voxels = std::vector<float>;

/** One volume of a mosaic. Several threads may read it. */
class Tile
{
public:
  explicit Tile(const std::string & path);

  /** Throws unless their voxels have the same unit, size and direction. */
  void VerifyLike(const Tile & other) const;

  /** Its voxels among the mosaic's, to the nearest one. */
  Region GetRegion() const;

  /** A region of the mosaic, from the tile's nearest voxels. */
  Voxels Read(const Region & region) const;

  /** Calls `take` with each row of a region of the mosaic: its first index, its interpolated values, and their weights.
   * These fall towards the tile's edge. Both are 0 where nothing is measured. */
  void Sample(const Region & region,
              const std::function<void(const itk::Index<3> &, const Voxels &, const Voxels &)> & take) const;

  std::string name;
  FrameReader::Pointer reader;
  std::string unit;
  /** The physical step per index along each axis, as columns. */
  Matrix steps;
  Vector origin;
  /** The file states no origin, so that is the tile's middle. */
  bool isCentred = false;
  std::optional<Vector> stage;
  /** Where its first voxel lies, in voxels of the mosaic. */
  Vector corner{ 0, 0, 0 };
  double valueOffset = 0;

private:
  /** The cylinder that the views measure. Its radius changes with the height. */
  struct Field
  {
    Matrix steps;
    Vector origin;
    std::array<double, 2> heights;
    std::array<double, 5> radii;
  };

  void ReadStatements(const std::string & record);

  /** For a row from the tile's own index `first` on: 1 on the axis, and 0 from the field's rim on. */
  void FindDepths(const Vector & first, Voxels & depths) const;

  std::optional<Field> m_Field;
  /** An earlier mosaic has zeros where it had no tile. */
  bool m_IsMosaic = false;
};

} // namespace lamino::mosaic
