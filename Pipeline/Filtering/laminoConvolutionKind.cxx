#include "laminoConvolution.h"
#include "laminoFilterKind.h"

namespace lamino
{
namespace
{

struct Options
{
  std::vector<double> taps;
  std::string axes;
  Border border = Border::Replicate;
};

NeighborhoodOperation Describe(const Options & options, const ImageTraits & image)
{
  const std::string allAxes = std::string("xyz").substr(0, image.axes);
  SeparableKernel kernel;
  kernel.border = options.border;
  for (const char name : options.axes.empty() ? allAxes : options.axes)
  {
    const std::size_t axis = allAxes.find(static_cast<char>(std::tolower(name)));
    if (axis == std::string::npos)
      Fail(fmt::format("`axes` names '{}', but the image's axes are {}.", name, allAxes));
    kernel.taps[axis] = options.taps;
  }
  return MakeConvolution(image.type, image.type, kernel);
}

FilterSetup Make()
{
  static const std::map<std::string, Border> borders{ { "replicate", Border::Replicate },
                                                      { "constant", Border::Constant },
                                                      { "mirror", Border::Mirror },
                                                      { "periodic", Border::Periodic } };
  const auto options = std::make_shared<Options>();
  return { { { "kernel", "T0,T1,...", "The taps. Tap floor(n/2) is the origin.", "",
               BindList(options->taps, "a number"), Option::Need::Required },
             { "axes", "AXES", "Some of xyz", "all", Bind(options->axes) },
             { "border", "NAME", "replicate, constant (which is 0), mirror or periodic", "replicate",
               BindName(options->border, borders) } },
           [=](const ImageTraits & image) { return Describe(*options, image); } };
}

const Registration<FilterKind> Kind({ "convolve" }, { "A convolution along each axis.", Make });

} // namespace
} // namespace lamino
