#include "laminoBinningImageFilter.h"

#include "laminoKernel.h"

namespace lamino
{

std::size_t BinningImageFilter::GetBlockSize(unsigned int axis) const
{
  return std::min(m_Factor, GetInput()->GetLargestPossibleRegion().GetSize(axis));
}

double BinningImageFilter::ToOutputIndex(unsigned int axis, double index) const
{
  const auto first = static_cast<double>(GetInput()->GetLargestPossibleRegion().GetIndex(axis));
  return (index - first + 0.5) / static_cast<double>(GetBlockSize(axis)) - 0.5;
}

void BinningImageFilter::GenerateOutputInformation()
{
  if (GetBlockSize(0) == 0 || GetBlockSize(1) == 0)
    Fail("Binning needs a factor of at least 1, and a stack that is not empty.");
  DeviceImageFilter::GenerateOutputInformation();
  auto region = GetInput()->GetLargestPossibleRegion();
  auto spacing = GetInput()->GetSpacing();
  itk::ContinuousIndex<double, 3> firstMiddle;
  firstMiddle.Fill(0);
  for (unsigned int axis = 0; axis < 2; ++axis)
  {
    const auto block = static_cast<double>(GetBlockSize(axis));
    firstMiddle[axis] = static_cast<double>(region.GetIndex(axis)) + (block - 1) / 2;
    spacing[axis] *= block;
    region.SetIndex(axis, 0);
    region.SetSize(axis, region.GetSize(axis) / GetBlockSize(axis));
  }
  ProjectionImage::PointType origin;
  GetInput()->TransformContinuousIndexToPhysicalPoint(firstMiddle, origin);
  GetOutput()->SetLargestPossibleRegion(region);
  GetOutput()->SetSpacing(spacing);
  GetOutput()->SetOrigin(origin);
}

void BinningImageFilter::GenerateInputRequestedRegion()
{
  auto region = GetOutput()->GetRequestedRegion();
  for (unsigned int axis = 0; axis < 2; ++axis)
  {
    region.SetIndex(axis, GetInput()->GetLargestPossibleRegion().GetIndex(axis) +
                            region.GetIndex(axis) * static_cast<long>(GetBlockSize(axis)));
    region.SetSize(axis, region.GetSize(axis) * GetBlockSize(axis));
    // With the pixels that fill no block, an input that is on the device needs no copy.
    const auto rest = GetInput()->GetLargestPossibleRegion().GetUpperIndex()[axis] - region.GetUpperIndex()[axis];
    if (rest < static_cast<long>(GetBlockSize(axis)))
      region.SetSize(axis, region.GetSize(axis) + rest);
  }
  const_cast<ProjectionImage *>(GetInput())->SetRequestedRegion(region);
}

void BinningImageFilter::GenerateData()
{
  const auto & input = GetInput()->GetRequestedRegion().GetSize();
  SetOutputPixels(
    BinViews(GetInputPixels(GetInput()), { input[0], input[1], input[2] }, { GetBlockSize(0), GetBlockSize(1) }));
}

Buffer BinViews(const Buffer & views, const std::array<std::size_t, 3> & size, const std::array<std::size_t, 2> & block)
{
  const cl::NDRange pixels(size[0] / block[0], size[1] / block[1], size[2]);
  Buffer binned(views.GetDevice(), pixels[0] * pixels[1] * pixels[2] * sizeof(float));
  Kernel(views.GetDevice(), ProgramSource::Library("Binning.cl"), "bin")
    .RunShaped(pixels, { 64, 4, 1 }, views, cl_int2{ { ToInt(size[0]), ToInt(size[1]) } },
               cl_int2{ { ToInt(block[0]), ToInt(block[1]) } }, binned);
  return binned;
}

} // namespace lamino
