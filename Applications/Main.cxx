#include "Commands.h"
#include "Mpirun.h"
#include "ProgressBar.h"

#include <fmt/core.h>
#include <hdf5.h>
#include <itkMultiThreaderBase.h>

#include <csignal>

namespace
{

/** An unset shell variable must not pass for a zero or a default. */
void RefuseEmptyValues(CLI::App & app)
{
  for (CLI::Option * option : app.get_options([](const CLI::Option * each) { return each->get_expected_min() > 0; }))
    option->check([](const std::string & value) { return value.empty() ? "the value is empty" : ""; });
  for (CLI::App * command : app.get_subcommands({}))
    RefuseEmptyValues(*command);
}

int Run(int argc, char ** argv)
{
  CLI::App app("Laminography reconstruction on OpenCL.", "lamino");
  app.set_version_flag("--version", "lamino " LAMINO_VERSION);
  app.require_subcommand(1);
  app.failure_message(
    [](const CLI::App *, const CLI::Error & error) { return fmt::format("lamino: {} (see --help)\n", error.what()); });
  lamino::app::AddDevicesCommand(app);
  lamino::app::AddTuneCommand(app);
  lamino::app::AddSimulateCommand(app);
  lamino::app::AddInfoCommand(app);
  lamino::app::AddAlignCommand(app);
  lamino::app::AddSweepCommand(app);
  lamino::app::AddReconstructCommand(app);
  lamino::app::AddStitchCommand(app);
  lamino::app::AddProjectCommand(app);
  lamino::app::AddFilterCommand(app);
  app
    .add_flag_callback(
      "--reference",
      [&] {
        fmt::print("{}", lamino::app::DescribeOptions(app));
        throw CLI::Success();
      },
      "Print all options as Markdown")
    ->trigger_on_parse();
  RefuseEmptyValues(app);
  CLI11_PARSE(app, argc, argv);
  return 0;
}

int Complain(const std::string & message, int status = 1)
{
  const auto rank = lamino::app::GetLaunchedRank();
  std::fprintf(stderr, "lamino: %s%s\n", rank ? fmt::format("rank {}: ", *rank).c_str() : "",
               lamino::app::SpellOptions(message).c_str());
  return status;
}

} // namespace

int main(int argc, char ** argv)
{
  // A quota on file sizes or a closed pipe then fails a write, instead of ending the program before it can clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // HDF5's clean-up at exit crashes on a file that it failed to close, as on a full disk.
  H5dont_atexit();
  // ITK's pool starts a thread per core for the first filter, and crashes if one cannot start.
  itk::MultiThreaderBase::SetGlobalDefaultThreader(itk::MultiThreaderBase::ThreaderEnum::Platform);
  try
  {
    return Run(argc, argv);
  }
  catch (const lamino::app::Interrupted & interruption)
  {
    return Complain("Interrupted. No output was written." + interruption.note, 128 + interruption.signal);
  }
  catch (const itk::ExceptionObject & error)
  {
    return Complain(error.GetDescription());
  }
  catch (const std::bad_alloc &)
  {
    return Complain("The machine is out of memory.");
  }
  catch (const std::exception & error)
  {
    return Complain(error.what());
  }
}
