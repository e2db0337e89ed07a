#include "IterationOptions.h"

#include "Lists.h"

namespace lamino::app
{

void AddIterationOptions(CLI::App & command, std::optional<IterationOptions> & options)
{
  const auto choose = [&](const std::string & name) {
    if (const auto found = GetAlgorithmsByName().find(name); found != GetAlgorithmsByName().end())
      options.emplace().solver.algorithm = found->second;
    else if (name != "fbp")
      throw CLI::ValidationError("--algorithm", fmt::format("'{}' is not fbp, sirt, sart, cgls or tv", name));
  };
  // The callback of --algorithm runs before these.
  const auto add = [&](const std::string & name, const char * type, const char * help, auto get) {
    const auto take = [&options, name, get](const std::string & text) {
      if (!options)
        throw CLI::ValidationError(name, "it needs an --algorithm other than fbp");
      auto & value = get(*options);
      using Value = std::decay_t<decltype(value)>;
      if constexpr (std::is_same_v<Value, std::string>)
        value = text;
      else if constexpr (std::is_same_v<Value, double> || std::is_same_v<Value, std::optional<double>>)
        value = ParseNumber<double>(name, text, "a number");
      else
        value = ParseNumber<std::size_t>(name, text, "a count");
    };
    command.add_option_function<std::string>(name, take, help)->type_name(type);
  };
  command.option_defaults()->group("Iterative reconstruction");
  command.add_option_function<std::string>("--algorithm", choose, "fbp (the default), sirt, sart, cgls or tv")
    ->type_name("NAME");
  add(
    "--iterations", "N", "Default: 100, or 10 for sart and 20 for cgls",
    [](auto & all) -> auto & { return all.solver.iterations; });
  add(
    "--tolerance", "SHARE", "Stop at this relative residual",
    [](auto & all) -> auto & { return all.solver.tolerance; });
  add(
    "--min", "VALUE", "No voxel is less", [](auto & all) -> auto & { return all.solver.minimum; });
  add(
    "--max", "VALUE", "No voxel is more", [](auto & all) -> auto & { return all.solver.maximum; });
  add(
    "--tv-weight", "SHARE", "Of the typical attenuation (default: 0.02)",
    [](auto & all) -> auto & { return all.solver.tvWeight; });
  add(
    "--tv-weight-z", "FACTOR", "On differences along z (default: 1)",
    [](auto & all) -> auto & { return all.solver.tvWeightZ; });
  add(
    "--initial", "FILE", "The start volume (default: zeros)", [](auto & all) -> auto & { return all.initial; });
  add(
    "--volume-mask", "FILE", "Voxels keep their start value where it is 0",
    [](auto & all) -> auto & { return all.volumeMask; });
  add(
    "--sinogram-mask", "FILE", "Rays have no effect where it is 0",
    [](auto & all) -> auto & { return all.sinogramMask; });
  add(
    "--sinogram-factor", "FACTOR", "On the line integrals",
    [](auto & all) -> auto & { return all.solver.sinogramFactor; });
  add(
    "--padding", "N", "Hidden voxels on each side (default: as a wide sample needs)",
    [](auto & all) -> auto & { return all.padding; });
  add(
    "--rays-per-detector", "N", "Per axis (default: as many as a pixel covers voxels)",
    [](auto & all) -> auto & { return all.solver.raysPerDetector; });
  command.option_defaults()->group("Options");
}

} // namespace lamino::app
