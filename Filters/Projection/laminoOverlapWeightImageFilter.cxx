#include "laminoOverlapWeightImageFilter.h"

#include "laminoKernel.h"
#include "laminoStatistics.h"
#include "laminoViewBatches.h"

namespace lamino
{
namespace
{

/** How many columns the axis moves to the left per row. */
double GetSlant(const Trajectory & trajectory)
{
  return std::tan(trajectory.orbit->roll) * trajectory.pixelSize[1] / trajectory.pixelSize[0];
}

/** For each view, the column at which the axis crosses `row`. */
std::vector<double> LocateAxis(const Trajectory & trajectory, double row)
{
  std::vector<double> columns(trajectory.matrices.size());
  for (std::size_t view = 0; view < columns.size(); ++view)
    columns[view] = trajectory.GetCenter(view)[0] - GetSlant(trajectory) * (row - trajectory.GetCenter(view)[1]);
  return columns;
}

} // namespace

Overlap::Overlap(const Trajectory & trajectory)
  : widened(trajectory.stack)
{
  const auto corners = GetCorners(widened);
  auto axes = LocateAxis(trajectory, (corners[0][1] + corners[3][1]) / 2);
  // A few views that are shifted far must not decide for all.
  const double axis = FindMedian(axes);
  for (double & own : axes)
    own = std::abs(own - axis);
  const double spread = FindQuantile(axes, 0.9);
  const double sway = std::abs(GetSlant(trajectory)) * (corners[3][1] - corners[0][1]) / 2;
  const double left = axis - spread - corners[0][0];
  const double right = corners[3][0] - axis - spread;
  side = right > left ? 1 : -1;
  near = std::min(left, right) - sway;
  far = std::max(left, right) - sway;

  const auto added = static_cast<std::size_t>(near > 0 ? std::ceil(far - near + 4 * spread) : 0);
  widened.SetSize(0, widened.GetSize(0) + added);
  widened.SetIndex(0, widened.GetIndex(0) - (side > 0 ? static_cast<long>(added) : 0));
}

OverlapWeightImageFilter::OverlapWeightImageFilter()
{
  AddRequiredInputName("Geometry");
}

void OverlapWeightImageFilter::VerifyInputInformation() const
{
  if (const Trajectory trajectory = GetGeometry()->MakeTrajectory(*GetInput());
      !trajectory.orbit || !trajectory.orbit->FacesBeam() || !(Overlap(trajectory).near > 0))
    Fail(
      "The weights of an offset axis need a circular scan whose detector faces the beam, with the axis in every row.");
}

void OverlapWeightImageFilter::GenerateOutputInformation()
{
  DeviceImageFilter::GenerateOutputInformation();
  GetOutput()->SetLargestPossibleRegion(Overlap(GetGeometry()->MakeTrajectory(*GetInput())).widened);
}

void OverlapWeightImageFilter::EnlargeOutputRequestedRegion(itk::DataObject * /*output*/)
{
  RequestWholeAxis(*GetOutput(), 0);
}

void OverlapWeightImageFilter::GenerateInputRequestedRegion()
{
  auto & input = *const_cast<ProjectionImage *>(GetInput());
  input.SetRequestedRegion(GetOutput()->GetRequestedRegion());
  RequestWholeAxis(input, 0);
}

void OverlapWeightImageFilter::GenerateData()
{
  const Trajectory trajectory = GetGeometry()->MakeTrajectory(*GetInput());
  const Overlap overlap(trajectory);
  const auto & from = GetInput()->GetRequestedRegion();
  const double slant = GetSlant(trajectory);
  auto columns = TakeRequestedViews<float>(LocateAxis(trajectory, static_cast<double>(from.GetIndex(1))), *GetOutput());
  for (float & column : columns)
    column -= static_cast<float>(from.GetIndex(0));
  const Buffer axes = UploadTable(GetDevice(), columns);
  const auto source = ProgramSource::Library("OverlapWeights.cl");
  const Buffer views = GetInputPixels(GetInput());
  const cl_int width = ToInt(from.GetSize(0));

  // Only here are opposite rows mirror images, so that their levels can differ by nothing but the flux.
  Buffer levels;
  if (trajectory.GetTilt() == 0 && trajectory.orbit->roll == 0 && !trajectory.IsCone() && overlap.near >= 1)
  {
    const cl_ulong rows = from.GetSize(1) * from.GetSize(2);
    levels = Buffer(GetDevice(), rows * sizeof(float));
    Kernel(GetDevice(), source, "measure_levels")
      .Run({ rows }, views, width, rows, ToInt(from.GetSize(1)), axes, static_cast<float>(overlap.near), levels);
  }

  // Even weights have the least noise, and under tilt only they are exact. So an axis that is a little off keeps them
  // over most of the row.
  constexpr double shortestRise = 16;
  const double rise = std::min(2 * overlap.near, std::max(overlap.far - overlap.near, shortestRise));
  const auto & to = GetOutput()->GetRequestedRegion();
  Buffer weighted = AllocateOutputPixels();
  Kernel(GetDevice(), source, "weigh")
    .RunShaped({ to.GetSize(0), to.GetSize(1), to.GetSize(2) }, { 128, 1, 1 }, views, width, levels, weighted,
               cl_int2{ { ToInt(to.GetSize(0)), ToInt(to.GetSize(1)) } }, ToInt(to.GetIndex(0) - from.GetIndex(0)),
               axes, static_cast<float>(slant), static_cast<float>(overlap.side), static_cast<float>(overlap.near),
               static_cast<float>(rise));
  SetOutputPixels(std::move(weighted));
}

} // namespace lamino
