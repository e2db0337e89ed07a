#include "laminoElementwise.h"
#include "laminoMethod.h"

namespace lamino
{
namespace
{

/** FISTA (Beck and Teboulle 2009) on SIRT's weighted squares plus the total variation. */
class TotalVariation : public Method
{
public:
  TotalVariation(const Problem & problem, const SolverOptions & options)
    : Method(problem, options, 1)
    , m_Ahead(MakeCopy(problem.volume))
  {
    const ViewBlock & views = m_Blocks[0];
    // With each ray over its length, no eigenvalue exceeds the most that a voxel is crossed.
    const Buffer coverage = views.ApplyAdjoint(views.IndicateRays());
    ForEachElement("keep_open", coverage, problem.volumeMask);
    const double most = FindLargest(coverage);
    m_Step = static_cast<float>(most > 0 ? 1 / most : 0);

    const Buffer data = views.GetData();
    const Buffer perLength = MakeCopy(data);
    ForEachElement("multiply", perLength, views.GetWeights());
    const Buffer ones(coverage.GetDevice(), coverage.GetSize());
    ForEachElement("indicate", ones, Buffer());
    const double typical = most > 0 ? std::sqrt(GetDotProduct(data, perLength) / GetDotProduct(coverage, ones)) : 0;
    m_Strength = static_cast<float>(options.tvWeight * typical);
    for (unsigned int axis = 0; axis < 3; ++axis)
    {
      m_Field[axis] = MakeZeros(coverage.GetDevice(), coverage.GetSize());
      m_Size.s[axis] = ToInt(problem.grid.GetSize(axis));
      m_Scales.s[axis] =
        m_Size.s[axis] == 1
          ? 0
          : static_cast<float>(problem.spacing[0] / problem.spacing[axis] * (axis == 2 ? options.tvWeightZ : 1));
    }
  }

protected:
  double Iterate() override
  {
    const double squares = Descend();
    const Buffer previous = MakeCopy(m_Problem.volume);
    Smooth();
    const double pace = (1 + std::sqrt(1 + 4 * m_Pace * m_Pace)) / 2;
    const auto momentum = static_cast<float>((std::exchange(m_Pace, pace) - 1) / pace);
    ForEachElement("combine", m_Ahead, 1 + momentum, m_Problem.volume, -momentum, previous);
    return squares;
  }

private:
  double Descend()
  {
    const Buffer residual = m_Blocks[0].GetResidual(m_Ahead);
    const double squares = GetDotProduct(residual, residual);
    ForEachElement("multiply", residual, m_Blocks[0].GetWeights());
    ForEachElement("combine", m_Ahead, 1.0F, m_Ahead, m_Step, m_Blocks[0].ApplyAdjoint(residual));
    return squares;
  }

  /** The field goes on from the last iteration, so a few steps do. */
  void Smooth()
  {
    constexpr int steps = 10;
    const auto source = ProgramSource::Library("TotalVariation.cl");
    Kernel apply(m_Ahead.GetDevice(), source, "apply_field");
    Kernel update(m_Ahead.GetDevice(), source, "update_field");
    const cl::NDRange voxels(m_Size.s[0], m_Size.s[1], m_Size.s[2]);
    const WorkShape shape{ 64, 4, 1 };
    const float squaredScales =
      m_Scales.s[0] * m_Scales.s[0] + m_Scales.s[1] * m_Scales.s[1] + m_Scales.s[2] * m_Scales.s[2];
    for (int step = 0; step <= steps; ++step)
    {
      if (step > 0)
        update.RunShaped(voxels, shape, m_Problem.volume, m_Field[0], m_Field[1], m_Field[2], m_Size, m_Scales,
                         0.45F / std::max(squaredScales, 1.0F), m_Strength);
      apply.RunShaped(voxels, shape, m_Problem.volume, m_Ahead, m_Field[0], m_Field[1], m_Field[2], m_Size, m_Scales,
                      m_Problem.volumeMask, GetBounds());
    }
  }

  /** The volume, carried on by its momentum. */
  Buffer m_Ahead;
  std::array<Buffer, 3> m_Field;
  cl_int4 m_Size{};
  cl_float4 m_Scales{};
  float m_Step;
  float m_Strength;
  double m_Pace = 1;
};

} // namespace

std::unique_ptr<Method> MakeTotalVariation(const Problem & problem, const SolverOptions & options)
{
  return std::make_unique<TotalVariation>(problem, options);
}

} // namespace lamino
