#include "laminoElementwise.h"
#include "laminoMethod.h"

#include <numeric>

namespace lamino
{
namespace
{

/** SIRT with one block of views, and with more SART (Andersen and Kak 1984). It adds to each voxel the mean, over its
 * rays in a block, of their residual per length. */
class Relaxation : public Method
{
public:
  Relaxation(const Problem & problem, const SolverOptions & options, std::size_t blocks)
    : Method(problem, options, blocks)
    , m_Stride(static_cast<std::size_t>(0.382 * static_cast<double>(m_Blocks.size())))
  {
    // Near the golden section, each block sees the volume from far away from the last few.
    while (std::gcd(m_Stride, m_Blocks.size()) != 1)
      ++m_Stride;
  }

protected:
  double Iterate() override
  {
    double squares = 0;
    for (std::size_t step = 0; step < m_Blocks.size(); ++step)
    {
      ViewBlock & block = m_Blocks[step * m_Stride % m_Blocks.size()];
      if (!m_Coverage || m_Blocks.size() > 1)
        m_Coverage = block.Backproject(block.IndicateRays());
      const Buffer residual = block.GetResidual(m_Problem.volume);
      squares += GetDotProduct(residual, residual);
      ForEachElement("multiply", residual, block.GetWeights());
      ForEachElement("relax", m_Problem.volume, block.Backproject(residual), m_Coverage, m_Problem.volumeMask,
                     GetBounds());
    }
    if (m_Problem.applyPrior)
      m_Problem.applyPrior();
    return squares;
  }

private:
  std::size_t m_Stride;
  Buffer m_Coverage;
};

const Registration<SolverKind> Sirt({ Algorithm::Sirt }, { "sirt", 100, true, 5, SolverKind::Make<Relaxation, 1> });
// With more blocks, SART would spend its time on passes over the volume.
const Registration<SolverKind> Sart({ Algorithm::Sart }, { "sart", 10, true, 5, SolverKind::Make<Relaxation, 64> });

} // namespace
} // namespace lamino
