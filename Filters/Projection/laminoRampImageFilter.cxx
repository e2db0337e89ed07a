#include "laminoRampImageFilter.h"

#include "laminoFourierPlanes.h"
#include "laminoPartnerWeights.h"
#include "laminoViewBatches.h"

#include <fmt/core.h>

namespace lamino
{

void RampImageFilter::SetPartnerWeights(const PartnerWeights & weights)
{
  m_Partners = std::make_shared<PartnerWeights>(weights);
  Modified();
}

void RampImageFilter::VerifyInputInformation() const
{
  const std::size_t views = GetInput()->GetLargestPossibleRegion().GetSize(2);
  if (!m_ViewWeights.empty() && m_ViewWeights.size() != views)
    Fail(fmt::format("There are {} weights for {} views.", m_ViewWeights.size(), views));
  if (m_Partners && m_Partners->angles.size() != views)
    Fail(fmt::format("There are {} angles for {} views.", m_Partners->angles.size(), views));
  if (!std::isfinite(m_Roll))
    Fail(fmt::format("The roll is {}, but must be a finite number.", m_Roll));
}

std::array<std::size_t, 2> RampImageFilter::GetPlaneSize() const
{
  const auto & size = GetInput()->GetLargestPossibleRegion().GetSize();
  return { size[0], SpansRows() ? size[1] : 1 };
}

void RampImageFilter::GenerateOutputInformation()
{
  Superclass::GenerateOutputInformation();
  m_Response.emplace(GetPlaneSize(), std::array{ GetInput()->GetSpacing()[0], GetInput()->GetSpacing()[1] }, m_Roll,
                     m_Window, RampPlane{ m_InputIsWidened, m_Partners != nullptr });
}

void RampImageFilter::EnlargeOutputRequestedRegion(itk::DataObject * /*output*/)
{
  RequestWholeAxis(*GetOutput(), 0);
  if (SpansRows())
    RequestWholeAxis(*GetOutput(), 1);
}

void RampImageFilter::GenerateData()
{
  FourierPlanes planes{ ProgramSource::Library("Ramp.cl"), GetPlaneSize(), m_Response->padded,
                        UploadTable(GetDevice(), m_Response->table), m_Response->step };
  if (m_Partners)
    planes.reweigh = m_Partners->Prepare(GetDevice(), *GetOutput(), m_Roll);
  const auto weights = m_ViewWeights.empty() ? std::vector<float>(GetOutput()->GetRequestedRegion().GetSize(2), 1)
                                             : TakeRequestedViews<float>(m_ViewWeights, *GetOutput());
  Buffer views = TakeInputPixels();
  planes.Filter(views, weights, [&](double fraction) { ReportQueuedProgress(views, fraction); });
  SetOutputPixels(std::move(views));
}

} // namespace lamino
