#include "laminoRectifyImageFilter.h"

#include "laminoKernel.h"
#include "laminoViewBatches.h"

namespace lamino
{

void RectifyImageFilter::GenerateOutputInformation()
{
  const Trajectory & own = m_Rectification.trajectory;
  GetOutput()->SetLargestPossibleRegion(own.stack);
  GetOutput()->SetSpacing(std::array{ own.pixelSize[0], own.pixelSize[1], 1.0 }.data());
}

void RectifyImageFilter::GenerateInputRequestedRegion()
{
  auto & input = *const_cast<ProjectionImage *>(GetInput());
  input.SetRequestedRegion(GetOutput()->GetRequestedRegion());
  RequestWholeAxis(input, 0);
  RequestWholeAxis(input, 1);
}

void RectifyImageFilter::GenerateData()
{
  const auto & from = GetInput()->GetRequestedRegion();
  const auto & to = GetOutput()->GetRequestedRegion();
  const auto moveBy = [](const itk::Index<3> & index, double sign) {
    const double column = sign * static_cast<double>(index[0]);
    const double row = sign * static_cast<double>(index[1]);
    return Rectification::Homography(std::array{ 1.0, 0.0, column, 0.0, 1.0, row, 0.0, 0.0, 1.0 }.data());
  };
  std::vector<float> maps;
  for (const auto & homography :
       TakeRequestedViews<Rectification::Homography>(m_Rectification.homographies, *GetOutput()))
  {
    const auto map = moveBy(from.GetIndex(), -1) * homography * moveBy(to.GetIndex(), 1);
    maps.insert(maps.end(), map.begin(), map.end());
  }

  Buffer views = AllocateOutputPixels();
  Kernel(GetDevice(), ProgramSource::Library("Rectify.cl"), "rectify")
    .RunShaped({ to.GetSize(0), to.GetSize(1), to.GetSize(2) }, { 16, 8, 1 }, GetInputPixels(GetInput()),
               cl_int2{ { ToInt(from.GetSize(0)), ToInt(from.GetSize(1)) } }, UploadTable(GetDevice(), maps), views,
               cl_int2{ { ToInt(to.GetSize(0)), ToInt(to.GetSize(1)) } });
  SetOutputPixels(std::move(views));
}

} // namespace lamino
