#pragma once

#include "laminoMedian.h"
#include "laminoNeighborhoodImageFilter.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** The median of 2 * radius + 1 pixels along x, then y, then z: a cheap approximation of a large box's median. */
template <typename TInputImage, typename TOutputImage = TInputImage>
class SeparableMedianImageFilter : public BoxImageFilter<TInputImage, TOutputImage>
{
public:
  laminoObjectMacro(SeparableMedianImageFilter, BoxImageFilter);
  using ConstPointer = itk::SmartPointer<const Self>;

protected:
  SeparableMedianImageFilter() = default;

  NeighborhoodOperation MakeOperation() const override
  {
    return MakeSeparableMedian(this->GetInputType(), this->GetOutputType(), this->ToExtent(this->GetRadius(), 0));
  }
};

} // namespace lamino
#pragma GCC visibility pop
