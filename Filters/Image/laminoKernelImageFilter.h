#pragma once

#include "laminoNeighborhoodImageFilter.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** The base of a filter that runs a kernel of your own, with one work-item per output pixel.
 *
 * The kernel includes "UserFilter.cl", starts its parameters with FILTER_PARAMETERS, and may READ pixels as far away as
 * the filter's radius. docs/own-kernel.md shows how. */
template <typename TInputImage, typename TOutputImage = TInputImage>
class KernelImageFilter : public BoxImageFilter<TInputImage, TOutputImage>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(KernelImageFilter);
  itkTypeMacro(KernelImageFilter, BoxImageFilter);

protected:
  KernelImageFilter() = default;
  ~KernelImageFilter() override = default;

  /** What MakeOperation() returns: the kernel `name` of `source`, with `arguments` for its further parameters. */
  template <typename... TArguments>
  NeighborhoodOperation RunKernel(const ProgramSource & source, const std::string & name, TArguments... arguments) const
  {
    return MakeKernelOperation(source, name, this->GetInputType(), this->GetOutputType(),
                               this->ToExtent(this->GetRadius(), 0), TInputImage::ImageDimension,
                               { ToBytes(arguments)... });
  }

private:
  template <typename T>
  static KernelArgument ToBytes(const T & value)
  {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_same_v<T, bool>);
    return ToBytes(std::vector<T>{ value });
  }

  template <typename T>
  static KernelArgument ToBytes(const std::vector<T> & values)
  {
    const auto * first = reinterpret_cast<const char *>(values.data());
    return std::vector<char>(first, first + values.size() * sizeof(T));
  }

  static KernelArgument ToBytes(const Buffer & buffer) { return buffer; }
};

} // namespace lamino
#pragma GCC visibility pop
