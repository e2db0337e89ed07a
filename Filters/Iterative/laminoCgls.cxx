#include "laminoElementwise.h"
#include "laminoMethod.h"

namespace lamino
{
namespace
{

/** Conjugate gradients on the normal equations (Hestenes and Stiefel 1952). */
class Cgls : public Method
{
public:
  Cgls(const Problem & problem, const SolverOptions & options)
    : Method(problem, options, 1)
    , m_Residual(m_Blocks[0].GetResidual(problem.volume))
    , m_Direction(MakeZeros(problem.volume.GetDevice(), problem.volume.GetSize()))
  {}

protected:
  double Iterate() override
  {
    UpdateDirection();
    const Buffer change = m_Blocks[0].Project(m_Direction);
    const double squares = GetDotProduct(change, change);
    // The exact minimum along the direction, so that rounding cannot make the residual rise.
    const auto step = static_cast<float>(squares > 0 ? GetDotProduct(m_Residual, change) / squares : 0);
    ForEachElement("axpby", m_Problem.volume, 1.0F, m_Problem.volume, step, m_Direction);
    ForEachElement("axpby", m_Residual, 1.0F, m_Residual, -step, change);
    return GetDotProduct(m_Residual, m_Residual);
  }

private:
  void UpdateDirection()
  {
    const Buffer gradient = m_Blocks[0].ApplyAdjoint(m_Residual);
    ForEachElement("keep_open", gradient, m_Problem.volumeMask);
    const double squares = GetDotProduct(gradient, gradient);
    // Directions are kept at a length of about 1, since squares of small lengths in mm would leave float's range.
    const double scale = squares > 0 ? 1 / std::sqrt(squares) : 0;
    ForEachElement("axpby", m_Direction, static_cast<float>(scale), gradient,
                   static_cast<float>(m_Scale * std::sqrt(squares)), m_Direction);
    m_Scale = scale;
  }

  Buffer m_Residual;
  Buffer m_Direction;
  double m_Scale = 0;
};

const Registration<SolverKind> Kind({ Algorithm::Cgls }, { "cgls", 20, false, 5, SolverKind::Make<Cgls> });

} // namespace
} // namespace lamino
