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
    const auto input = this->GetInputType();
    const auto output = this->GetOutputType();
    const Extent radius = this->ToExtent(this->GetRadius(), 0);
    auto program = SpecialiseForPixels(source, input, output);
    program.Define("RADIUS_X", radius[0]).Define("RADIUS_Y", radius[1]).Define("RADIUS_Z", radius[2]);
    const auto apply = [=](const Buffer & pixels, const Window & window) {
      Buffer result(pixels.GetDevice(), window.CountOutputPixels() * output.bytes);
      Kernel(pixels.GetDevice(), program, name)
        .RunShaped({ window.output[0], window.output[1], window.output[2] },
                   GetDefaultWorkGroupShape(TInputImage::ImageDimension), pixels, result, window.ToKernelArgument(),
                   arguments...);
      return result;
    };
    return { input, output, radius, false, 0, apply };
  }
};

} // namespace lamino
#pragma GCC visibility pop
