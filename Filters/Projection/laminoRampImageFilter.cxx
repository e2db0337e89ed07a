#include "laminoRampImageFilter.h"

#include "laminoArithmetic.h"
#include "laminoFFT.h"
#include "laminoKernel.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

/** Enough pairs at once to fill the device, and few enough to stay in its cache. Powers of two keep the plans few. */
FFTShape ChooseFFTShape(const DeviceInfo & device, const std::array<std::size_t, 2> & padded, std::size_t pairs)
{
  constexpr std::size_t maxPairs = 1U << 15U;
  const std::size_t maxBytes = std::min<std::size_t>(device.maxAllocation / 4, device.isGpu ? 32U << 20U : 4U << 20U);
  FFTShape shape{ padded[0], padded[1], 1 };
  while (shape.count < std::min(pairs, maxPairs) && 2 * shape.GetBytes() <= maxBytes)
    shape.count *= 2;
  return shape;
}

} // namespace

void RampImageFilter::SetWindow(RampWindow window)
{
  m_Window = window;
  Modified();
}

void RampImageFilter::SetViewWeights(std::vector<double> weights)
{
  m_ViewWeights = std::move(weights);
  Modified();
}

void RampImageFilter::VerifyInputInformation() const
{
  const std::size_t views = GetInput()->GetLargestPossibleRegion().GetSize(2);
  if (!m_ViewWeights.empty() && m_ViewWeights.size() != views)
    Fail(fmt::format("There are {} weights for {} views.", m_ViewWeights.size(), views));
  if (!std::isfinite(m_Roll))
    Fail(fmt::format("The roll is {}, but must be a finite number.", m_Roll));
}

std::array<std::size_t, 2> RampImageFilter::GetPlaneSize() const
{
  const auto & size = GetInput()->GetLargestPossibleRegion().GetSize();
  return { size[0], m_Roll == 0 ? 1 : size[1] };
}

void RampImageFilter::GenerateOutputInformation()
{
  Superclass::GenerateOutputInformation();
  m_Response.emplace(GetPlaneSize(), std::array{ GetInput()->GetSpacing()[0], GetInput()->GetSpacing()[1] }, m_Roll,
                     m_Window);
}

void RampImageFilter::EnlargeOutputRequestedRegion(itk::DataObject * /*output*/)
{
  RequestWholeAxis(*GetOutput(), 0);
  if (m_Roll != 0)
    RequestWholeAxis(*GetOutput(), 1);
}

std::vector<float> RampImageFilter::GetRequestedWeights() const
{
  const auto & region = GetOutput()->GetRequestedRegion();
  std::vector<float> weights(region.GetSize(2), 1);
  if (!m_ViewWeights.empty())
    std::copy_n(m_ViewWeights.begin() + (region.GetIndex(2) - GetOutput()->GetLargestPossibleRegion().GetIndex(2)),
                weights.size(), weights.begin());
  return weights;
}

void RampImageFilter::GenerateData()
{
  const auto device = GetDevice();
  const auto & region = GetOutput()->GetRequestedRegion();
  const auto [width, height] = GetPlaneSize();
  const auto planesPerView = static_cast<cl_uint>(region.GetSize(1) / height);
  const cl_ulong planes = ToInt(planesPerView * region.GetSize(2));
  const FFTShape shape = ChooseFFTShape(device->GetInfo(), m_Response->padded, DivideRoundingUp(planes, 2));

  const cl_int2 size{ { ToInt(width), ToInt(height) } };
  const cl_int2 padded{ { ToInt(shape.width), ToInt(shape.height) } };
  const cl_float2 step{ { static_cast<float>(m_Response->step[0]), static_cast<float>(m_Response->step[1]) } };
  const Buffer response = UploadTable(device, m_Response->table);
  const Buffer weights = UploadTable(device, GetRequestedWeights());
  const Buffer pairs(device, shape.GetBytes());
  Buffer views = TakeInputPixels();

  const auto source = ProgramSource::Library("Ramp.cl");
  Kernel pad(device, source, "pad");
  Kernel multiply(device, source, "multiply");
  Kernel crop(device, source, "crop");
  const WorkShape alongRows = GetDefaultWorkGroupShape(1);
  const cl::NDRange allBins(shape.width, shape.height, shape.count);
  for (cl_ulong first = 0; first < planes; first += 2 * shape.count)
  {
    pad.RunShaped(allBins, alongRows, views, size, first, planes, pairs, padded);
    device->GetFFTPlans().Transform(pairs, shape, FFTDirection::Forward);
    multiply.RunShaped(allBins, alongRows, pairs, padded, response, step);
    device->GetFFTPlans().Transform(pairs, shape, FFTDirection::Inverse);
    crop.RunShaped({ width, height, std::min(shape.count, DivideRoundingUp(planes - first, 2)) }, alongRows, pairs,
                   padded, views, size, first, planes, weights, planesPerView);
    ReportQueuedProgress(views, static_cast<double>(first + 2 * shape.count) / static_cast<double>(planes));
  }
  SetOutputPixels(std::move(views));
}

} // namespace lamino
