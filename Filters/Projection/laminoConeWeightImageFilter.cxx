#include "laminoConeWeightImageFilter.h"

#include "laminoArithmetic.h"
#include "laminoKernel.h"
#include "laminoViewBatches.h"
#include "laminoViewShares.h"

namespace lamino
{

ConeWeightImageFilter::ConeWeightImageFilter()
{
  AddRequiredInputName("Geometry");
}

void ConeWeightImageFilter::VerifyInputInformation() const
{
  GetGeometry()->Verify(GetInput()->GetLargestPossibleRegion().GetSize(2));
  if (!GetGeometry()->GetConeBeam() || GetGeometry()->GetDetectorPitch() != 0 || GetGeometry()->GetDetectorYaw() != 0)
    Fail("The weights of a cone need a geometry with a source, and a detector that faces it.");
}

void ConeWeightImageFilter::GenerateData()
{
  const Geometry & geometry = *GetGeometry();
  const auto & region = GetOutput()->GetRequestedRegion();
  const Trajectory trajectory = geometry.MakeTrajectory(*GetInput());
  std::vector<cl_float2> starts(trajectory.matrices.size());
  cl_float2 step{};
  for (unsigned int axis = 0; axis < 2; ++axis)
  {
    const double perPixel = GetInput()->GetSpacing()[axis] / geometry.GetConeBeam()->sourceToDetector;
    step.s[axis] = static_cast<float>(perPixel);
    for (std::size_t view = 0; view < starts.size(); ++view)
      starts[view].s[axis] =
        static_cast<float>(perPixel * (static_cast<double>(region.GetIndex(axis)) - trajectory.GetCenter(view)[axis]));
  }

  Buffer angles;
  float excess = 0;
  if (m_WeighsShortScans && !IsFullTurn(geometry.GetAngles(), m_SkippedViews))
  {
    const Arc arc(geometry.GetAngles(), m_SkippedViews);
    angles = UploadTable(GetDevice(), TakeRequestedViews<float>(arc.positions, *GetOutput()));
    excess = static_cast<float>((arc.span - Pi) / 2);
  }
  Buffer views = TakeInputPixels();
  const cl_float2 roll{ { static_cast<float>(std::cos(geometry.GetRoll())),
                          static_cast<float>(std::sin(geometry.GetRoll())) } };
  Kernel(GetDevice(), ProgramSource::Library("ConeWeights.cl"), "weigh")
    .RunShaped({ region.GetSize(0), region.GetSize(1), region.GetSize(2) }, { 128, 1, 1 }, views,
               cl_int2{ { ToInt(region.GetSize(0)), ToInt(region.GetSize(1)) } },
               UploadTable(GetDevice(), TakeRequestedViews<cl_float2>(starts, *GetOutput())), step, roll, angles,
               excess, static_cast<float>(geometry.GetMagnification()));
  SetOutputPixels(std::move(views));
}

} // namespace lamino
