#include "laminoSolver.h"

#include "laminoElementwise.h"
#include "laminoError.h"
#include "laminoMethod.h"
#include "laminoTransfer.h"

namespace lamino
{

Solver::Solver(Device::Pointer device, LinearOperator::Pointer projector, const SolverOptions & options)
  : m_Device(std::move(device))
  , m_Options(options)
  , m_Problem(std::make_shared<Problem>())
{
  options.Verify();
  Method::VerifyRoom(m_Device->GetInfo(), options.algorithm, *projector, 0);
  m_Problem->projector = std::move(projector);
}

Solver::Solver(const Device::Pointer & device,
               const Geometry & geometry,
               const itk::ImageBase<3> & stack,
               const itk::ImageBase<3> & grid,
               const SolverOptions & options)
  : Solver(device, MakeProjector(device, geometry.MakeTrajectory(stack), grid, options.raysPerDetector), options)
{}

Buffer & Solver::Get(Array array)
{
  return *std::array{ &m_Problem->sinogram, &m_Problem->volume, &m_Problem->sinogramMask,
                      &m_Problem->volumeMask }[static_cast<std::size_t>(array)];
}

ByteBox Solver::GetLayout(Array array, std::size_t rowPitch) const
{
  const LinearOperator::Shape shape = m_Problem->projector->GetShape();
  const auto & size = array == Array::Volume || array == Array::VolumeMask ? shape.volume : shape.stack;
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

void Solver::Run(const Observer & observe)
{
  if (!m_Problem->sinogram)
    Fail("The solver has no sinogram. Call CopyFromHost() or Use().");
  if (!m_Problem->volume)
    m_Problem->volume = MakeZeros(m_Device, GetLayout(Array::Volume, 0).GetBytes());
  Method::Solve(*m_Problem, m_Options, observe);
  m_Device->Finish();
}

} // namespace lamino
