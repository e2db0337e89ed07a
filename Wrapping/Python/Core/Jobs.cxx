#include "Binding.h"
#include "laminoAlignmentJob.h"
#include "laminoCorrectionJob.h"
#include "laminoJobOptions.h"
#include "laminoMosaicOptions.h"
#include "laminoReports.h"
#include "laminoSimulationJob.h"
#include "laminoTransfer.h"

namespace lamino::python
{
namespace
{

/** What a job has beside its options. The handles may be None. */
struct Call
{
  Device::Pointer OpenDevice() const { return OpenDevices(device)[0]; }

  std::string device;
  ProgressCallback progress;
  nb::handle prior;
  nb::handle observe;
};

Json ListWarnings(std::vector<std::string> warnings)
{
  std::ranges::transform(warnings, warnings.begin(), SpellKeywords);
  return { { "warnings", warnings } };
}

void Connect(const Call & call, std::optional<IterationOptions> & iteration)
{
  if (call.prior.is_none() && call.observe.is_none())
    return;
  if (!iteration)
    Fail("A `prior` or a `callback` needs an `algorithm` other than fbp.");
  const auto toShape = [](const itk::Size<3> & size) { return std::tuple(size[2], size[1], size[0]); };
  if (!call.prior.is_none())
    iteration->prior = [=](const Buffer & voxels, const itk::Size<3> & size) {
      const nb::gil_scoped_acquire acquire;
      const auto better = nb::cast<Source>(call.prior(HeldBuffer(voxels), toShape(size)));
      const nb::gil_scoped_release release;
      return Upload(voxels.GetDevice(), better.data(), ByteBox::Whole(better.nbytes()));
    };
  if (!call.observe.is_none())
    iteration->observe = [=](const Buffer & voxels, const itk::Size<3> & size, std::size_t number, double residual) {
      const nb::gil_scoped_acquire acquire;
      return nb::cast<bool>(call.observe(HeldBuffer(voxels), toShape(size), number, residual));
    };
}

Json Run(ReconstructionOptions & options, const Call & call)
{
  Connect(call, options.iteration);
  Reconstruction job(options);
  const auto devices = OpenDevices(call.device);
  const auto found = job.FindAxis(devices, [&](double /*fraction*/) { call.progress(0); });
  const auto report = job.Run(devices, call.progress);
  Json json = ListWarnings(report.warnings);
  if (found)
    json.update(Describe(*found));
  if (options.sweep)
    json["sharpness"] = report.scores;
  if (options.iteration)
    json.update({ { "iterations", report.iterations }, { "residual", report.residual } });
  return json;
}

Json Run(const AlignmentJob & job, const Call & call)
{
  const auto report = Align(job, [&] { return call.OpenDevice(); }, call.progress);
  Json json = Describe(report.found);
  json.update(ListWarnings(report.warnings));
  if (job.axis.motion)
    json["shifts"] = report.shifts;
  return json;
}

Json Run(const CorrectionJob & job, const Call & call)
{
  return ListWarnings(Correct(job, [&] { return call.OpenDevice(); }, call.progress));
}

Json Run(const ProjectionOptions & options, const Call & call)
{
  ProjectFile(options, call.OpenDevice(), call.progress);
  return Json::object();
}

Json Run(const MosaicOptions & options, const Call & call)
{
  return Describe(StitchFiles(options, call.progress), SpellKeywords);
}

Json Run(const SimulationJob & job, const Call & call)
{
  Simulate(job, call.progress);
  return Json::object();
}

Json Run(const ScanOptions & options, const Call & /*call*/)
{
  return Describe(Scan(options), SpellKeywords);
}

/** A function that gives its report as JSON. */
template <typename TOptions>
void Define(nb::module_ & module, const char * name, TOptions defaults)
{
  Publish(name, ListOptions(defaults));
  const auto run = [defaults](const Texts & texts, const std::string & device, nb::handle report, nb::handle prior,
                              nb::handle observe) {
    const nb::gil_scoped_release release;
    TOptions options = defaults;
    Parse(ListOptions(options), texts);
    return ToText(Run(options, { device, WatchProgress(report), prior, observe }));
  };
  module.def(name, run, nb::arg("texts"), nb::arg("device"), nb::arg("report").none(), nb::arg("prior").none(),
             nb::arg("observe").none());
}

} // namespace

void BindJobs(nb::module_ & module)
{
  ReconstructionOptions sweep;
  sweep.sweep.emplace();
  Define(module, "reconstruct", ReconstructionOptions());
  Define(module, "sweep", sweep);
  Define(module, "align", AlignmentJob());
  Define(module, "correct", CorrectionJob());
  Define(module, "project", ProjectionOptions());
  Define(module, "stitch", MosaicOptions());
  Define(module, "simulate", SimulationJob());
  Define(module, "info", ScanOptions());
  module.def("read_record", ReadRecord);
}

} // namespace lamino::python
