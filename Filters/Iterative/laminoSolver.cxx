#include "laminoSolver.h"

#include "laminoElementwise.h"
#include "laminoError.h"
#include "laminoTransfer.h"

namespace lamino
{

Solver::Solver(Device::Pointer device,
               const Geometry & geometry,
               const itk::ImageBase<3> & stack,
               const itk::ImageBase<3> & grid,
               const SolverOptions & options)
  : m_Device(std::move(device))
  , m_Options(options)
{
  options.Verify();
  m_Problem.matrices = geometry.ComputeViewMatrices(stack, grid);
  m_Problem.stack = stack.GetLargestPossibleRegion();
  m_Problem.grid = grid.GetLargestPossibleRegion();
  m_Problem.spacing = grid.GetSpacing();
  if (m_Problem.stack.GetNumberOfPixels() == 0 || m_Problem.grid.GetNumberOfPixels() == 0)
    Fail("A solver needs a stack and a grid that are not empty.");
  Method::VerifyRoom(m_Device->GetInfo(), options.algorithm, m_Problem.stack.GetSize(), m_Problem.grid.GetSize(), 0);
}

Buffer & Solver::Get(Array array)
{
  return *std::array{ &m_Problem.sinogram, &m_Problem.volume, &m_Problem.sinogramMask,
                      &m_Problem.volumeMask }[static_cast<std::size_t>(array)];
}

ByteBox Solver::GetLayout(Array array, std::size_t rowPitch) const
{
  const auto & size =
    (array == Array::Volume || array == Array::VolumeMask ? m_Problem.grid : m_Problem.stack).GetSize();
  if (rowPitch != 0 && rowPitch < size[0])
    Fail("The row pitch is less than the " + std::to_string(size[0]) + " floats of a row.");
  return { { std::max(rowPitch, size[0]) * sizeof(float), size[1], size[2] },
           {},
           { size[0] * sizeof(float), size[1], size[2] } };
}

void Solver::Use(Array array, const cl::Buffer & memory)
{
  Get(array) = Buffer::Borrow(m_Device, memory, GetLayout(array, 0).GetBytes());
}

void Solver::CopyFromHost(Array array, const float * values, std::size_t rowPitch)
{
  const Buffer uploaded = Upload(m_Device, values, GetLayout(array, rowPitch));
  if (Buffer & own = Get(array); !own)
    own = uploaded;
  else
  {
    CopyBytes(uploaded, 0, own, 0, own.GetSize());
    own.Wait();
  }
}

void Solver::CopyToHost(Array array, float * values, std::size_t rowPitch)
{
  if (!Get(array))
    Fail("The solver has no such array yet.");
  Download(Get(array), values, GetLayout(array, rowPitch));
}

void Solver::Run(const Method::Observer & observe)
{
  if (!m_Problem.sinogram)
    Fail("The solver has no sinogram. Call CopyFromHost() or Use().");
  if (!m_Problem.volume)
    m_Problem.volume = MakeZeros(m_Device, GetLayout(Array::Volume, 0).GetBytes());
  Method::Solve(m_Problem, m_Options, observe);
  m_Device->Finish();
}

} // namespace lamino
