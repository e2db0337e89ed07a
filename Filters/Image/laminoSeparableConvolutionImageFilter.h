#pragma once

#include "laminoConvolution.h"
#include "laminoNeighborhoodImageFilter.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Convolves each axis with its own n taps: out(x) is the sum over k of taps[k] * in(x + floor(n/2) - k), so an impulse
 * gives the taps in order.
 *
 * Sums are in double when a pixel type is double or an integer of 32 bits or more, and else in float. Integer outputs
 * are rounded once, to nearest, and saturate. */
template <typename TInputImage, typename TOutputImage = TInputImage>
class SeparableConvolutionImageFilter : public NeighborhoodImageFilter<TInputImage, TOutputImage>
{
public:
  laminoObjectMacro(SeparableConvolutionImageFilter, NeighborhoodImageFilter);
  using ConstPointer = itk::SmartPointer<const Self>;

  /** An axis without taps is left as it is. */
  void SetTaps(unsigned int axis, std::vector<double> taps)
  {
    if (axis >= Self::ImageDimension)
      Fail("The image has no axis " + std::to_string(axis) + ".");
    m_Kernel.taps[axis] = std::move(taps);
    this->Modified();
  }

  /** The same taps on every axis. */
  void SetTaps(const std::vector<double> & taps)
  {
    for (unsigned int axis = 0; axis < Self::ImageDimension; ++axis)
      SetTaps(axis, taps);
  }

  /** Border::Replicate by default. `constant` is the value of Border::Constant. */
  void SetBorder(Border border, double constant = 0)
  {
    m_Kernel.border = border;
    m_Kernel.constant = constant;
    this->Modified();
  }

protected:
  SeparableConvolutionImageFilter() = default;

  NeighborhoodOperation MakeOperation() const override
  {
    return MakeConvolution(this->GetInputType(), this->GetOutputType(), m_Kernel);
  }

private:
  SeparableKernel m_Kernel;
};

} // namespace lamino
#pragma GCC visibility pop
