#include "Binding.h"
#include "CudaWindow.h"
#include "laminoHostOperator.h"
#include "laminoJobOptions.h"

namespace lamino::python
{
namespace
{

/** Those of `project` without its files, and the grid's of `reconstruct`. */
OptionTable ListProjectorOptions(ProjectionOptions & projection, ReconstructionOptions & grid)
{
  OptionTable table;
  for (const Option & option : ListOptions(projection))
    if (!std::set<std::string>{ "volume", "output", "overwrite" }.contains(option.name))
      table.push_back(option);
  for (const Option & option : ListOptions(grid))
    if (std::set<std::string>{ "size", "offset", "voxel-size", "rotate" }.contains(option.name))
      table.emplace_back(option).need = option.name == "size" ? Option::Need::Required : option.need;
  return table;
}

class Projector
{
public:
  Projector(const Texts & texts, const std::string & device)
  {
    const nb::gil_scoped_release release;
    ProjectionOptions options;
    ReconstructionOptions grid;
    Parse(ListProjectorOptions(options, grid), texts);
    const double magnification = Orbit{ 0, 0, 0, options.beam.GetCone(), {} }.GetMagnification();
    const auto voxels =
      MakeVolumeGrid(grid.size.value(), grid.ChooseVoxelSize(magnification).ToVolumeUnit(options.pixelSize),
                     grid.offset.value_or(Lengths{}).ToVolumeUnit(options.pixelSize), grid.rotation);
    m_Places[0] = ToPlace({ voxels, options.pixelSize ? LengthUnit::Millimetre : LengthUnit::Pixel });
    const double pixelSize = options.pixelSize.emplace(options.pixelSize.value_or(1));
    const Calibration views{ .spacing = { pixelSize, options.pixelHeight.value_or(pixelSize), 1 } };
    m_Places[1] = { views.spacing, views.origin, views.direction, std::get<3>(m_Places[0]), "" };
    m_Device = OpenDevices(device)[0];
    m_Operator = MakeProjector(m_Device, options, *voxels);
    m_OnHost.emplace(m_Device, m_Operator);
  }

  /** Of the volume and the views, from x on. */
  std::array<std::array<std::size_t, 3>, 2> GetSizes() const
  {
    const auto [volume, voxelSize, stack] = m_Operator->GetShape();
    return { { { volume[0], volume[1], volume[2] }, { stack[0], stack[1], stack[2] } } };
  }

  /** Likewise. */
  const std::array<Place, 2> & GetPlaces() const { return m_Places; }

  HeldBuffer Apply(const HeldBuffer & values, bool isAdjoint)
  {
    const nb::gil_scoped_release release;
    return HeldBuffer(Run(values.Get(), isAdjoint));
  }

  void ApplyOnHost(const nb::ndarray<const float, nb::c_contig, nb::device::cpu> & source,
                   const nb::ndarray<float, nb::c_contig, nb::device::cpu> & target,
                   bool isAdjoint)
  {
    VerifyProcess();
    const nb::gil_scoped_release release;
    const std::scoped_lock lock(m_Mutex);
    std::invoke(isAdjoint ? &HostOperator::ApplyAdjoint : &HostOperator::Apply, *m_OnHost,
                std::span(source.data(), source.size()), std::span(target.data(), target.size()), WatchProgress({}));
  }

  /** Between packed floats at two addresses. False if the CUDA device `ordinal` shares no memory with this one. */
  bool ApplyInCuda(std::uintptr_t source, std::uintptr_t target, int ordinal, std::uintptr_t stream, bool isAdjoint)
  {
    VerifyProcess();
    const nb::gil_scoped_release release;
    CudaWindow * window = CudaWindow::Find(m_Device, ordinal);
    if (window == nullptr)
      return false;
    const auto [x, y, z] = GetSizes()[isAdjoint ? 1 : 0];
    const Buffer result = Run(window->Import({ source, x * y * z * sizeof(float), stream }), isAdjoint);
    window->Export(result, { target, result.GetSize(), stream });
    return true;
  }

private:
  Buffer Run(const Buffer & values, bool isAdjoint)
  {
    if (values.GetDevice() != m_Device)
      Fail("The array lies on another device than the operator.");
    const std::scoped_lock lock(m_Mutex);
    return isAdjoint ? m_Operator->ApplyAdjoint(values) : m_Operator->Apply(values);
  }

  std::array<Place, 2> m_Places;
  Device::Pointer m_Device;
  LinearOperator::Pointer m_Operator;
  std::optional<HostOperator> m_OnHost;
  std::mutex m_Mutex;
};

} // namespace

void BindProjector(nb::module_ & module)
{
  nb::class_<Projector>(module, "Projector")
    .def(nb::init<const Texts &, const std::string &>())
    .def("get_sizes", &Projector::GetSizes)
    .def("get_places", &Projector::GetPlaces)
    .def("apply", &Projector::Apply)
    .def("apply_on_host", &Projector::ApplyOnHost, nb::arg("source"), nb::arg("target").noconvert(),
         nb::arg("is_adjoint"))
    .def("apply_in_cuda", &Projector::ApplyInCuda);
  ProjectionOptions options;
  ReconstructionOptions grid;
  Publish("Projector", ListProjectorOptions(options, grid));
}

} // namespace lamino::python
