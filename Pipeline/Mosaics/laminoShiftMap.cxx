#include "laminoShiftMap.h"

#include "laminoFFT.h"
#include "laminoStatistics.h"

#include <itkIndexRange.h>
#include <vnl/algo/vnl_fft.h>
#include <vnl/algo/vnl_fft_prime_factors.h>

namespace lamino::mosaic
{
namespace
{

using Complex = std::complex<float>;

itk::Size<3> PadForFFT(itk::Size<3> size, const itk::Size<3> & reach)
{
  for (unsigned int axis = 0; axis < 3; ++axis)
    size[axis] = GetFastFFTLength(size[axis] + 2 * reach[axis]);
  return size;
}

/** On the host, because a device would compile for each block's size. vnl is fastest on many lines at once. */
void Transform(std::vector<Complex> & values, const itk::Size<3> & size, int direction)
{
  const std::array<long, 3> strides{ 2, 2 * static_cast<long>(size[0]), 2 * static_cast<long>(size[0] * size[1]) };
  for (const auto & [axis, lines, planes] : { std::array{ 0, 1, 2 }, std::array{ 1, 0, 2 }, std::array{ 2, 0, 1 } })
  {
    const vnl_fft_prime_factors<float> factors(static_cast<int>(size[axis]));
    for (std::size_t plane = 0; plane < size[planes] && size[axis] > 1; ++plane)
    {
      float * first = reinterpret_cast<float *>(values.data()) + plane * strides[planes];
      long status = 0;
      vnl_fft_gpfa(first, first + 1, factors.trigs(), strides[axis], strides[lines], factors.number(),
                   static_cast<long>(size[lines]), direction, factors.pqr(), &status);
    }
  }
}

/** Weakens the frequencies in the plane that are far stronger than most. */
void DampGrids(std::vector<Complex> & values, const itk::Size<3> & size)
{
  Transform(values, size, 1);
  const std::size_t area = size[0] * size[1];
  std::vector<float> powers(area);
  for (std::size_t index = 0; index < values.size(); ++index)
    powers[index % area] += std::norm(values[index]);
  const float limit = FindQuantile(powers, 0.9) + 1e-20F;
  std::vector<float> gains(area);
  // The same at opposite frequencies, or the two tiles would mix.
  for (std::size_t index = 0; index < area; ++index)
  {
    const std::size_t mirror = (size[1] - index / size[0]) % size[1] * size[0] + (size[0] - index % size[0]) % size[0];
    gains[index] =
      1 / std::sqrt(1 + (powers[index] + powers[mirror]) / (2 * limit)) / static_cast<float>(values.size());
  }
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] *= gains[index % area];
  Transform(values, size, -1);
}

/** To a mean of 0 and a variance of 1, so that two of them can share a transform. */
void Standardise(Voxels & values)
{
  std::array<double, 3> sums{};
  for (const double value : values)
    if (!std::isnan(value))
      sums = { sums[0] + 1, sums[1] + value, sums[2] + value * value };
  const double mean = sums[1] / sums[0];
  const double spread = std::sqrt(sums[2] / sums[0] - mean * mean);
  for (float & value : values)
    value = spread > 1e-3 * std::abs(mean) ? static_cast<float>((value - mean) / spread) : NAN;
}

} // namespace

Voxels ReadDetail(const Tile & tile, const Region & region, bool smoothsZ)
{
  Region wide = region;
  wide.PadByRadius({ { 4, 4, smoothsZ ? 1U : 0U } });
  Voxels values = tile.Read(wide);
  const std::size_t row = wide.GetSize(0);
  const std::size_t slice = row * wide.GetSize(1);
  // Each pass moves its results to the front. NaN spreads as far as the filter reaches.
  for (const std::size_t stride : { smoothsZ ? slice : 0, row, row, std::size_t{ 1 }, std::size_t{ 1 } })
    for (std::size_t index = 0, end = values.size() - 2 * stride; index < end; ++index)
      values[index] = (values[index] + values[index + 2 * stride]) / 4 + values[index + stride] / 2;
  Voxels detail(region.GetNumberOfPixels());
  float * to = detail.data();
  for (std::size_t z = 0; z < region.GetSize(2); ++z)
    for (std::size_t y = 0; y < region.GetSize(1); ++y)
      for (const float *at = &values[z * slice + (y + 2) * row + 2], *end = at + region.GetSize(0); at < end; ++at)
      {
        const float curvature = 4 * *at - at[-2] - at[2] - *(at - 2 * row) - at[2 * row];
        // Rounding errors are no features, although they may repeat in both tiles.
        *to++ = std::abs(curvature) < 1e-5F * std::abs(*at) ? 0 : curvature;
      }
  return detail;
}

std::size_t ShiftMap::EstimateBytes(const itk::Size<3> & block, const itk::Size<3> & reach)
{
  return Region(PadForFFT(block, reach)).GetNumberOfPixels() * (3 * sizeof(Complex) + 2 * sizeof(float));
}

ShiftMap::ShiftMap(
  const Tile & fixed, const Tile & moving, const Region & block, const itk::Size<3> & reach, bool dampsGrids)
  : m_Reach(reach)
  , m_Size(PadForFFT(block.GetSize(), reach))
  , m_Sliver(200 * static_cast<double>(block.GetSize(2)))
{
  Region around = block;
  around.PadByRadius(reach);
  const bool smoothsZ = std::min(fixed.GetRegion().GetSize(2), moving.GetRegion().GetSize(2)) > 6;
  std::array details{ ReadDetail(fixed, block, smoothsZ), ReadDetail(moving, around, smoothsZ) };
  // The fixed tile goes into the real parts, and the moving one into the imaginary ones.
  std::vector<Complex> masks(Region(m_Size).GetNumberOfPixels());
  m_Products = m_Squares = masks;
  for (const unsigned int side : { 0, 1 })
  {
    Standardise(details[side]);
    const Complex part(1 - side, side);
    const float * value = details[side].data();
    for (const auto & at : itk::ImageRegionIndexRange<3>(side == 0 ? block : around))
      if (const float own = *value++; !std::isnan(own))
      {
        const std::size_t index = Locate(itk::Index<3>{} + (at - block.GetIndex()));
        m_Products[index] += part * own;
        masks[index] += part;
      }
  }
  if (dampsGrids)
    DampGrids(m_Products, m_Size);
  for (std::size_t index = 0; index < masks.size(); ++index)
  {
    const Complex both(m_Products[index].real() * masks[index].real(), m_Products[index].imag() * masks[index].imag());
    m_Products[index] = both;
    m_Squares[index] = { both.real() * both.real(), both.imag() * both.imag() };
  }
  for (auto * values : { &m_Products, &m_Squares, &masks })
    Transform(*values, m_Size, 1);

  const float scale = 0.25F / static_cast<float>(masks.size());
  for (const auto & at : itk::ZeroBasedIndexRange<3>(m_Size))
    if (const std::size_t index = Locate(at), mirror = Locate({ { -at[0], -at[1], -at[2] } }); index <= mirror)
    {
      const auto ofFixed = [&](const auto & both) { return (std::conj(both[index]) + both[mirror]) * scale; };
      const auto ofMoving = [&](const auto & both) { return (both[index] - std::conj(both[mirror])) * Complex(0, -1); };
      const auto store = [&](auto & both, Complex real, Complex imaginary) {
        both[index] = real + Complex(0, 1) * imaginary;
        both[mirror] = std::conj(real - Complex(0, 1) * imaginary);
      };
      store(m_Products, ofFixed(m_Products) * ofMoving(m_Products), ofFixed(masks) * ofMoving(masks));
      store(m_Squares, ofFixed(m_Squares) * ofMoving(masks), ofFixed(masks) * ofMoving(m_Squares));
    }
  Transform(m_Products, m_Size, -1);
  Transform(m_Squares, m_Size, -1);
  for (std::size_t index = 0; index < masks.size(); ++index)
  {
    m_LeastCount = std::max(m_LeastCount, 0.05F * m_Products[index].imag());
    m_LeastSquares = { std::max(m_LeastSquares.real(), 0.01F * m_Squares[index].real()),
                       std::max(m_LeastSquares.imag(), 0.01F * m_Squares[index].imag()) };
  }
}

std::size_t ShiftMap::Locate(const itk::Index<3> & shift) const
{
  const auto wrap = [&](unsigned int axis) { return shift[axis] + (shift[axis] < 0 ? m_Size[axis] : 0); };
  return (wrap(2) * m_Size[1] + wrap(1)) * m_Size[0] + wrap(0);
}

double ShiftMap::GetCorrelation(const itk::Index<3> & shift) const
{
  for (unsigned int axis = 0; axis < 3; ++axis)
    if (std::abs(shift[axis]) > static_cast<long>(m_Reach[axis]))
      return NAN;
  // What matches further on in the moving tile moves that back.
  const std::size_t index = Locate({ { -shift[0], -shift[1], -shift[2] } });
  if (m_Products[index].imag() < m_LeastCount)
    return NAN;
  return m_Products[index].real() / std::sqrt(std::max<double>(m_Squares[index].real(), m_LeastSquares.real()) *
                                              std::max<double>(m_Squares[index].imag(), m_LeastSquares.imag()));
}

double ShiftMap::GetVariance(const itk::Index<3> & shift) const
{
  const std::size_t index = Locate({ { -shift[0], -shift[1], -shift[2] } });
  return std::sqrt(std::max(m_Squares[index].real() * m_Squares[index].imag(), 1e-20F)) / m_Products[index].imag();
}

double ShiftMap::CountSamples(const itk::Index<3> & shift) const
{
  // A sliver at a corner holds a feature or two, which match anywhere.
  const double voxels = m_Products[Locate({ { -shift[0], -shift[1], -shift[2] } })].imag();
  if (voxels < m_Sliver)
    return 0;
  // Chance correlations have a variance of one over that count. All shifts at this height show it, with the layers of a
  // board on each other.
  double observed = 0;
  double ifIndependent = 0;
  const std::size_t first = Locate({ { 0, 0, -shift[2] } });
  for (std::size_t index = first; index < first + m_Size[0] * m_Size[1]; ++index)
    if (const std::complex<double> sums = m_Products[index]; sums.imag() >= m_LeastCount)
    {
      observed += sums.real() * sums.real();
      ifIndependent += m_Squares[index].real() / sums.imag() * m_Squares[index].imag();
    }
  return voxels * ifIndependent / observed;
}

} // namespace lamino::mosaic
