#include "laminoPaganinImageFilter.h"

#include "laminoArithmetic.h"
#include "laminoFFT.h"
#include "laminoFourierPlanes.h"

#include <fmt/core.h>

namespace lamino
{

void PaganinImageFilter::VerifyInputInformation() const
{
  // The energy's limit catches one in eV.
  for (const auto & [name, value, limit] :
       { std::tuple("delta over beta", m_DeltaOverBeta, 1e6), std::tuple("an energy in keV", m_Energy, 2e3),
         std::tuple("a propagation distance in mm", m_PropagationDistance, 1e6),
         std::tuple("a magnification", m_Magnification, 1e6) })
    if (!(value >= 1e-3 && value <= limit))
      Fail(fmt::format("Paganin's filter needs {} from 0.001 to {}, but has {}.", name, limit, value));
}

double PaganinImageFilter::GetHalvedPeriod() const
{
  constexpr double millimetresTimesKeV = 1.23984198e-6;
  return std::sqrt(Pi * millimetresTimesKeV / m_Energy * m_PropagationDistance * m_Magnification * m_DeltaOverBeta);
}

std::size_t PaganinImageFilter::GetReach(double pixelSize) const
{
  // The blur falls by a factor of 500 over one such period.
  return static_cast<std::size_t>(std::fmin(std::abs(GetHalvedPeriod() / pixelSize) + 16, 1e6));
}

void PaganinImageFilter::EnlargeOutputRequestedRegion(itk::DataObject * /*output*/)
{
  RequestWholeAxis(*GetOutput(), 0);
  RequestWholeAxis(*GetOutput(), 1);
}

void PaganinImageFilter::GenerateData()
{
  const auto & region = GetOutput()->GetRequestedRegion();
  FourierPlanes planes{ ProgramSource::Library("Paganin.cl"), { region.GetSize(0), region.GetSize(1) }, {}, {}, {} };
  for (unsigned int axis = 0; axis < 2; ++axis)
  {
    const double pixelSize = GetInput()->GetSpacing()[axis];
    const auto margin = std::min(GetReach(pixelSize), planes.size[axis] - 1);
    planes.padded[axis] = GetFastFFTLength(planes.size[axis] + 2 * margin);
    planes.step[axis] = GetHalvedPeriod() / pixelSize / static_cast<double>(planes.padded[axis]);
  }
  Buffer views = TakeInputPixels();
  planes.Filter(views, std::vector(region.GetSize(2), 1 / static_cast<float>(planes.padded[0] * planes.padded[1])),
                [&](double fraction) { ReportQueuedProgress(views, fraction); });
  SetOutputPixels(std::move(views));
}

} // namespace lamino
