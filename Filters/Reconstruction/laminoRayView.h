#pragma once

#include "laminoViewMatrix.h"

namespace lamino
{

/** One view's rays through the planes of a volume, as Rays.cl describes them. */
class RayView
{
public:
  /** The View of Rays.cl. */
  using KernelArgument = std::array<std::array<float, 4>, 8>;

  /** The rays about a point. Pairs are (p, q). */
  struct Local
  {
    /** Per plane. */
    std::array<double, 2> slope;
    std::array<double, 2> perColumn;
    std::array<double, 2> perRow;
    /** Where p stays the same. */
    double columnsPerQ;
  };

  /** PAD in Rays.cl. */
  static constexpr std::size_t Pad = 2;

  /** `matrix` counts voxels from the volume's first, and pixels from the detector's middle. */
  RayView(const ViewMatrix & matrix, const itk::Size<3> & volume, bool isFlat);

  /** Those of the volume that are p, q and s. */
  const std::array<unsigned int, 3> & GetAxes() const { return m_Axes; }

  bool IsCone() const { return lamino::IsCone(m_Matrix); }

  /** Whether the beam is parallel, and q is the same down each detector column. */
  bool IsUpright() const;

  /** How many columns and rows away from a voxel's own a ray can be and still reach it. The rows are counted for each
   * column by itself. */
  std::array<double, 2> GetReach() const;

  /** The most that the divisor changes, as a share of itself, between the rays that reach a voxel. */
  double GetBend() const;

  /** Of the volume, in the padded planes. */
  std::array<double, 3> GetMiddle() const;

  /** `point` is (p, q, s) in the padded planes. All is NaN behind the source. */
  Local GetLocal(const std::array<double, 3> & point) const;

  KernelArgument ToKernelArgument(std::size_t index) const;

private:
  /** For the ray of pixel (u, v), the terms in 1, u and v of one of its Pluecker coordinates. */
  std::array<double, 3> GetMinor(unsigned int first, unsigned int second) const;

  /** From padded (p, q, s, 1). */
  ViewMatrix m_Matrix;
  std::array<unsigned int, 3> m_Axes{};
  itk::ImageRegion<3> m_Planes;
  bool m_IsFlat;
};

bool AreUpright(const std::vector<RayView> & views);

} // namespace lamino
