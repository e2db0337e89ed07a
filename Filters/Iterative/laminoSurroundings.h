#pragma once

#include "laminoDirectProjector.h"
#include "laminoMethod.h"
#include "laminoSolverDomain.h"

namespace lamino
{

/** A problem whose operator is made from these rays, once they are settled. */
struct GridProblem
  : Problem
  , RayGrid
{};

/** Solves for a whole domain on a coarse grid, from binned views, so that a fine problem is left with its own part of
 * the data. */
class Surroundings
{
public:
  using Region = RayGrid::Region;

  /** `fine` has the domain's padded grid. `views` is the part of the stack that AddViews() will get. */
  Surroundings(const Device::Pointer & device,
               const SolverDomain & domain,
               const GridProblem & fine,
               const Region & views);

  /** The device memory that it takes at most. */
  double CountBytes() const;

  /** Some consecutive views, counted from the stack's first, and their mask if there is one. */
  void AddViews(const Buffer & pixels, const Buffer & mask, std::size_t first, std::size_t count);

  /** It continues the volume and the mask of `fine` by their edges. `tick` is called after each iteration. */
  void Solve(const GridProblem & fine, const SolverOptions & options, const std::function<void()> & tick);

  /** Sets the open voxels of `fine` to the coarse solution. */
  void Start(GridProblem & fine) const;

  /** Multiplies the sinogram of `fine` by `factor`, and takes away what lies outside its grid. Call it last. */
  void SubtractFrom(GridProblem & fine, double factor);

private:
  Buffer Coarsen(const Buffer & voxels, const Region & grid) const;
  /** From the coarse grid to blocks of the pixels of `views`, which count from its first. */
  ViewMatrix MapCells(const ViewMatrix & fine, const Region & views, const std::array<double, 2> & block) const;

  Device::Pointer m_Device;
  Region m_Padded;
  Region m_Views;
  /** The fine grid is the cells from index 0 up to this size, and each has this many of its voxels. */
  itk::Size<3> m_Inner;
  std::array<double, 3> m_Cell;
  /** The columns, rows and views of the stack for each of the coarse problem. */
  itk::Size<3> m_Binning;
  GridProblem m_Coarse;
};

} // namespace lamino
