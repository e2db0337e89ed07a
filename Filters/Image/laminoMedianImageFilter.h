#pragma once

#include "laminoMedian.h"
#include "laminoNeighborhoodImageFilter.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** Each pixel becomes the median of the box around it, which has 2 * radius + 1 pixels along each axis.
 *
 * The result is itk::MedianImageFilter's, bit for bit. Where ITK leaves the order open, NaN is larger than every number
 * and -0 is less than +0. */
template <typename TInputImage, typename TOutputImage = TInputImage>
class MedianImageFilter : public BoxImageFilter<TInputImage, TOutputImage>
{
public:
  laminoObjectMacro(MedianImageFilter, BoxImageFilter);
  using ConstPointer = itk::SmartPointer<const Self>;

protected:
  MedianImageFilter() = default;

  NeighborhoodOperation MakeOperation() const override
  {
    return MakeMedian(this->GetInputType(), this->GetOutputType(), this->ToExtent(this->GetRadius(), 0));
  }
};

} // namespace lamino
#pragma GCC visibility pop
