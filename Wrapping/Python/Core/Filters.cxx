#include "Binding.h"
#include "laminoFileFiltering.h"
#include "laminoFilterKind.h"

#include <nanobind/stl/variant.h>

namespace lamino::python
{
namespace
{

/** An image's size from x on, its pixel type, its interleaved channels and its spacing. */
using Layout = std::tuple<std::vector<std::size_t>, TypeCode, std::size_t, std::array<double, 3>>;

ImageTraits GetTraits(const Layout & layout)
{
  ImageTraits traits{ ToPixelType(std::get<1>(layout)), std::get<0>(layout).size(), {} };
  traits.calibration.spacing = std::get<3>(layout);
  if (traits.axes < 1 || traits.axes > 3)
    Fail(fmt::format("The image has {} axes, but a filter takes one to three.", traits.axes));
  return traits;
}

/** An operation on images of one layout. */
class Filter
{
public:
  Filter(const std::string & name, const Texts & texts, const Layout & layout)
    : Filter(layout)
  {
    const FilterSetup setup = GetRegistry<FilterKind>().at(name).make();
    Parse(setup.options, texts);
    m_Operation = setup.describe(GetTraits(layout));
  }

  Filter(const std::string & source,
         const std::string & name,
         const std::vector<std::size_t> & radius,
         const std::vector<std::variant<HeldBuffer, nb::bytes>> & arguments,
         const TypeCode & output,
         const Layout & layout)
    : Filter(layout)
  {
    std::vector<KernelArgument> passed;
    for (const auto & argument : arguments)
      if (const auto * bytes = std::get_if<nb::bytes>(&argument))
        passed.emplace_back(std::vector<char>(bytes->c_str(), bytes->c_str() + bytes->size()));
      else
        passed.emplace_back(std::get<HeldBuffer>(argument).Get());
    const ImageTraits traits = GetTraits(layout);
    m_Operation = MakeKernelOperation(ProgramSource::Text(name, source), name, traits.type, ToPixelType(output),
                                      SpreadOverAxes("radius", radius, traits), traits.axes, passed);
  }

  void RunOnHost(const Source & source, const Target & target, const std::string & device, nb::handle report) const
  {
    const std::size_t count = m_Size[0] * m_Size[1] * m_Size[2] * m_Channels;
    if (source.nbytes() != count * m_Operation.input.bytes || target.nbytes() != count * m_Operation.output.bytes)
      Fail("The arrays do not have the filter's size.");
    const nb::gil_scoped_release release;
    FilterPixels(source.data(), target.data(), m_Size, m_Channels, m_Operation, OpenDevices(device)[0],
                 WatchProgress(report));
  }

  HeldBuffer RunOnDevice(const HeldBuffer & held) const
  {
    const nb::gil_scoped_release release;
    const Buffer & pixels = held.Get();
    const Box whole{ {}, m_Size };
    const auto read = [&](const Box & box) {
      if (box.size == whole.size)
        return pixels;
      const ByteBox bytes = box.In(whole, m_Operation.input.bytes);
      Buffer part(pixels.GetDevice(), bytes.GetBytes());
      CopyBox(pixels, bytes, part, bytes.Packed());
      return part;
    };
    return HeldBuffer(NeighborhoodJob(m_Operation, m_Size).Run(read, whole));
  }

private:
  explicit Filter(const Layout & layout)
    : m_Channels(std::get<2>(layout))
  {
    std::copy_n(std::get<0>(layout).begin(), GetTraits(layout).axes, m_Size.begin());
  }

  Extent m_Size{ 1, 1, 1 };
  std::size_t m_Channels;
  NeighborhoodOperation m_Operation{};
};

} // namespace

void BindFilters(nb::module_ & module)
{
  nb::class_<Filter>(module, "Filter")
    .def(nb::init<const std::string &, const Texts &, const Layout &>())
    .def(nb::init<const std::string &, const std::string &, const std::vector<std::size_t> &,
                  const std::vector<std::variant<HeldBuffer, nb::bytes>> &, const TypeCode &, const Layout &>())
    .def("run_on_host", &Filter::RunOnHost, nb::arg("source"), nb::arg("target").noconvert(), nb::arg("device"),
         nb::arg("report").none())
    .def("run_on_device", &Filter::RunOnDevice);

  std::map<std::string, std::string> helps;
  for (const auto & [name, kind] : GetRegistry<FilterKind>())
  {
    helps[name] = kind.help;
    Publish(name, kind.make().options);
  }
  module.def("list_filters", [helps] { return helps; });
  module.def(
    "filter_file",
    [](const std::string & name, const Texts & texts, const std::string & input, const std::string & output,
       bool overwrite, const std::string & device, nb::handle report) {
      const nb::gil_scoped_release release;
      const FilterSetup setup = GetRegistry<FilterKind>().at(name).make();
      Parse(setup.options, texts);
      const ImageFile image(input);
      const auto operation = setup.describe(lamino::GetTraits(image));
      PendingOutput pending = PrepareFilteredFile(image, output, overwrite);
      FilterFile(image, operation, OpenDevices(device)[0], pending, WatchProgress(report));
    },
    nb::arg("name"), nb::arg("texts"), nb::arg("input"), nb::arg("output"), nb::arg("overwrite"), nb::arg("device"),
    nb::arg("report").none());
}

} // namespace lamino::python
