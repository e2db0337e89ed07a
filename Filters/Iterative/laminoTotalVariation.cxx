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
    , m_Extrapolated(MakeCopy(problem.volume))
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
    const LinearOperator::Shape shape = problem.projector->GetShape();
    for (unsigned int axis = 0; axis < 3; ++axis)
    {
      m_Dual[axis] = MakeZeros(coverage.GetDevice(), coverage.GetSize());
      m_Size.s[axis] = ToInt(shape.volume[axis]);
      m_Scales.s[axis] =
        m_Size.s[axis] == 1
          ? 0
          : static_cast<float>(shape.voxelSize[0] / shape.voxelSize[axis] * (axis == 2 ? options.tvWeightZ : 1));
    }
  }

protected:
  double Iterate() override
  {
    const double squares = TakeGradientStep();
    const Buffer previous = MakeCopy(m_Problem.volume);
    TakeProximalStep();
    if (m_Problem.applyPrior)
      m_Problem.applyPrior();
    const double nextT = (1 + std::sqrt(1 + 4 * m_T * m_T)) / 2;
    const auto momentum = static_cast<float>((std::exchange(m_T, nextT) - 1) / nextT);
    ForEachElement("axpby", m_Extrapolated, 1 + momentum, m_Problem.volume, -momentum, previous);
    return squares;
  }

private:
  double TakeGradientStep()
  {
    const Buffer residual = m_Blocks[0].GetResidual(m_Extrapolated);
    const double squares = GetDotProduct(residual, residual);
    ForEachElement("multiply", residual, m_Blocks[0].GetWeights());
    ForEachElement("axpby", m_Extrapolated, 1.0F, m_Extrapolated, m_Step, m_Blocks[0].ApplyAdjoint(residual));
    return squares;
  }

  /** The dual variable goes on from the last iteration, so a few steps do. */
  void TakeProximalStep()
  {
    constexpr int steps = 10;
    const auto source = ProgramSource::Library("TotalVariation.cl");
    Kernel apply(m_Extrapolated.GetDevice(), source, "apply_field");
    Kernel update(m_Extrapolated.GetDevice(), source, "update_field");
    const cl::NDRange voxels(m_Size.s[0], m_Size.s[1], m_Size.s[2]);
    const WorkShape shape{ 64, 4, 1 };
    const float squaredScales =
      m_Scales.s[0] * m_Scales.s[0] + m_Scales.s[1] * m_Scales.s[1] + m_Scales.s[2] * m_Scales.s[2];
    for (int step = 0; step <= steps; ++step)
    {
      if (step > 0)
        update.RunShaped(voxels, shape, m_Problem.volume, m_Dual[0], m_Dual[1], m_Dual[2], m_Size, m_Scales,
                         0.45F / std::max(squaredScales, 1.0F), m_Strength);
      apply.RunShaped(voxels, shape, m_Problem.volume, m_Extrapolated, m_Dual[0], m_Dual[1], m_Dual[2], m_Size,
                      m_Scales, m_Problem.volumeMask, GetBounds());
    }
  }

  /** The volume, carried on by its momentum. */
  Buffer m_Extrapolated;
  std::array<Buffer, 3> m_Dual;
  cl_int4 m_Size{};
  cl_float4 m_Scales{};
  float m_Step;
  float m_Strength;
  /** FISTA's t, which sets the momentum. */
  double m_T = 1;
};

const Registration<SolverKind> Kind({ Algorithm::TotalVariation },
                                    { "tv", 100, true, 9, SolverKind::Make<TotalVariation> });

} // namespace
} // namespace lamino
