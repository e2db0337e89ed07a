#include "laminoReconstructionPlan.h"
#include "laminoRecord.h"

#include <fmt/format.h>

namespace lamino
{

namespace
{

SweepRange CountValues(const SweepOptions & sweep)
{
  constexpr double maxValues = 10000;
  const auto [first, last, step] = sweep.range;
  // The margin keeps the last value in spite of rounding.
  const double count = std::floor((last - first) / step + 1e-6) + 1;
  if (!(count >= 1 && count <= maxValues) || !std::isfinite(step))
    Fail(fmt::format("A sweep's steps must lead from its first value to its last, in at most {} values.", maxValues));
  return { sweep.parameter, first, step, static_cast<std::size_t>(count) };
}

class Sweep : public Reconstructor
{
public:
  explicit Sweep(const SweepOptions & options)
    : m_Range(CountValues(options))
  {
    parts = Parts::Passes;
    variesRoll = m_Range.parameter == SweepParameter::Roll;
    if (m_Range.parameter == SweepParameter::Center)
      center = m_Range.GetValue(m_Range.count / 2);
    for (std::size_t index = 0; index < m_Range.count; ++index)
      labels.push_back(fmt::format(
        "{:.9g}", ToRoundDegrees(m_Range.IsOfAngles() ? m_Range.GetValue(index) : Radians(m_Range.GetValue(index)))));
    if (options.height && m_Range.parameter == SweepParameter::Height)
      Fail("A sweep of z takes no `slice`.");
    if (m_Range.parameter == SweepParameter::Height)
      height = Lengths{ { 0, 0, m_Range.GetValue(m_Range.count / 2) } };
    else if (options.height)
      height = Lengths{ { 0, 0, *options.height }, options.heightUnit };
  }

  std::vector<Trajectory> ListVariants(const ReconstructionPlan & plan) const override
  {
    return { Convert(plan).Apply(*plan.geometry, 0)->MakeTrajectory(*plan.views.GetOutput()),
             Convert(plan).Apply(*plan.geometry, m_Range.count - 1)->MakeTrajectory(*plan.views.GetOutput()) };
  }

  void Report(const Filter & finished, WorkReport & report) const override
  {
    report.scores = dynamic_cast<const SweepImageFilter &>(finished).GetScores();
  }

private:
  Filter::Pointer MakeFilter(const ReconstructionPlan & plan, Sources & /*sources*/) const override
  {
    const auto filter = SweepImageFilter::New();
    filter->SetRange(Convert(plan));
    return SetUpRamp(filter, plan);
  }

  /** With a centre in columns of the corrected views, and a height in the volume's unit. */
  SweepRange Convert(const ReconstructionPlan & plan) const
  {
    if (m_Range.IsOfAngles())
      return m_Range;
    if (const double unit = plan.views.GetScan().GetPixelSize().value_or(1);
        m_Range.parameter == SweepParameter::Height)
      return { m_Range.parameter, m_Range.first * unit, m_Range.step * unit, m_Range.count };
    return { m_Range.parameter, *plan.views.MakeGeometry(0, 0, m_Range.first, plan.centerRow)->GetCenter(),
             m_Range.step / static_cast<double>(plan.options.corrections.bin), m_Range.count };
  }

  /** In stored pixels or radians. */
  SweepRange m_Range;
};

} // namespace

const std::map<std::string, SweepParameter> & GetSweepParametersByName()
{
  static const std::map<std::string, SweepParameter> parameters{
    { "center", SweepParameter::Center },    { "tilt", SweepParameter::Tilt },
    { "roll", SweepParameter::Roll },        { "z", SweepParameter::Height },
    { "rotate-x", SweepParameter::RotateX }, { "rotate-y", SweepParameter::RotateY }
  };
  return parameters;
}

Reconstructor::Pointer MakeSweep(const SweepOptions & options)
{
  return std::make_unique<Sweep>(options);
}

} // namespace lamino
