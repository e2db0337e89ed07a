#pragma once

#include "laminoLinearOperator.h"
#include "laminoSolverOptions.h"

#pragma GCC visibility push(default)
namespace lamino
{

struct Problem;

/** An iterative reconstruction on arrays of floats, for callers who manage their own memory. It solves on just the
 * given grid. IterativeReconstructionImageFilter does the same on ITK images, and also models what lies outside. */
class Solver
{
public:
  /** A mask is 0 where it masks. The sinogram is (column, row, view), and the volume (x, y, z), the first fastest. */
  enum class Array
  {
    Sinogram,
    Volume,
    SinogramMask,
    VolumeMask
  };

  /** Gets each iteration's number from 1 and its residual, and returns false to stop. */
  using Observer = std::function<bool(std::size_t, double)>;

  /** For any operator on that device. Throws if the problem does not fit there. */
  Solver(Device::Pointer device, LinearOperator::Pointer projector, const SolverOptions & options);

  /** With that of MakeProjector(). Only the images' largest regions and physical grids matter. */
  Solver(const Device::Pointer & device,
         const Geometry & geometry,
         const itk::ImageBase<3> & stack,
         const itk::ImageBase<3> & grid,
         const SolverOptions & options);

  /** Works in the caller's packed memory, which belongs to the device's context and has no work pending. Only the
   * volume is written to. */
  void Use(Array array, const cl::Buffer & memory);

  /** `rowPitch` is the floats from one row to the next, and 0 for packed rows. Slices follow without a gap. */
  void CopyFromHost(Array array, const float * values, std::size_t rowPitch = 0);
  void CopyToHost(Array array, float * values, std::size_t rowPitch = 0);

  /** Goes on from the volume as it is, or from zeros. It returns when the device is done. */
  void Run(const Observer & observe = {});

private:
  Buffer & Get(Array array);
  ByteBox GetLayout(Array array, std::size_t rowPitch) const;

  Device::Pointer m_Device;
  SolverOptions m_Options;
  std::shared_ptr<Problem> m_Problem;
};

} // namespace lamino
#pragma GCC visibility pop
