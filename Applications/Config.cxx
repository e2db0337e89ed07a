#include "Config.h"

#include "ConfigAdaptation.h"
#include "Summary.h"
#include "laminoAttempt.h"
#include "laminoRecord.h"
#include "laminoText.h"
#include "laminoVolumeWriter.h"

#include <fmt/format.h>
#include <toml++/toml.h>

namespace lamino::app
{
namespace
{

toml::table Read(const std::string & fileName)
{
  const std::string text = VolumeWriter::IsVolumeName(fileName) || std::filesystem::is_directory(fileName)
                             ? ReadRecord(fileName)
                             : Attempt("read", fileName, [&] { return ReadTextFile(fileName); });
  try
  {
    return toml::parse(text);
  }
  catch (const toml::parse_error & error)
  {
    Fail(fmt::format("Cannot read line {} of '{}': {}.", error.source().begin.line, fileName, error.description()));
  }
}

/** The value as the command line would give it. */
std::optional<std::string> ToArgument(const toml::node & value)
{
  if (const toml::array * array = value.as_array())
  {
    std::vector<std::string> items;
    for (const toml::node & item : *array)
      items.push_back(ToArgument(item).value_or("?"));
    return fmt::format("{}", fmt::join(items, ","));
  }
  if (value.is_boolean())
    return *value.value<bool>() ? "true" : "false";
  if (value.is_number())
    return value.is_integer() ? std::to_string(*value.value<std::int64_t>())
                              : fmt::format("{}", *value.value<double>());
  return value.value<std::string>();
}

std::string ToKey(const toml::key & name)
{
  std::string key(name.str());
  std::ranges::replace(key, '_', '-');
  return key;
}

CLI::Option * FindOption(CLI::App & command, const std::string & key)
{
  const auto options =
    command.get_options([&](const CLI::Option * option) { return option->get_single_name() == key; });
  return options.empty() || !options[0]->get_configurable() ? nullptr : options[0];
}

void Apply(CLI::App & command, const std::string & fileName)
{
  const toml::table table = Read(fileName);
  Settings settings{ {},
                     table["derived"]["found"].value_or(std::string()),
                     table["derived"]["pixel-size"].is_number() };
  for (const auto & [name, value] : table)
    settings.values[ToKey(name)] = ToArgument(value).value_or("");
  Settings::Values given;
  for (const CLI::Option * option : command.get_options([](const CLI::Option * each) { return !each->empty(); }))
    given[option->get_single_name()] = option->results().back();
  const Adaptation adaptation = Adapt(settings, given, fileName);
  PrintWarnings(adaptation.warnings);
  for (const auto & [key, text] : adaptation.added)
    if (CLI::Option * option = FindOption(command, key); option != nullptr && option->empty())
      option->add_result(text);

  std::set<std::string> seen;
  for (const auto & [name, value] : table)
  {
    const std::string key = ToKey(name);
    if (key == "derived" || adaptation.dropped.contains(key))
      continue;
    const auto text = ToArgument(value);
    CLI::Option * option = FindOption(command, key);
    // One file serves all the subcommands that a scan goes through.
    const auto knows = [&](CLI::App * other) { return FindOption(*other, key) != nullptr; };
    const bool isKnown = key == "version" || !command.get_parent()->get_subcommands(knows).empty();
    const std::string where = fmt::format("Line {} of '{}' sets '{}'", name.source().begin.line, fileName, name.str());
    if (!text || !isKnown)
      Fail(where + (value.is_table() ? ", but options stand at the top, outside any table."
                                     : ", which is no option, or no value for one."));
    if (!seen.insert(key).second)
      Fail(where + " a second time.");
    const bool isFlag = option != nullptr && option->get_expected_max() == 0;
    if (isFlag != value.is_boolean() && option != nullptr && (isFlag || option->get_expected_min() > 0))
      Fail(where + (isFlag ? ", which takes true or false." : ", which takes a value other than true or false."));
    if (option == nullptr || !option->empty() || (isFlag && *text != "true"))
      continue;
    // The items of a list may hold commas.
    if (value.is_array() && option->get_expected_max() > 1)
      for (const toml::node & item : *value.as_array())
        option->add_result(ToArgument(item).value_or("?"));
    else
      option->add_result(*text);
  }
}

} // namespace

void AddConfigOption(CLI::App & command)
{
  // CLI11 runs the options' callbacks in order, and checks what is required after that.
  command
    .add_option_function<std::string>(
      "--config", [&](const std::string & fileName) { Apply(command, fileName); },
      "Take more options from a TOML file, or from an earlier volume")
    ->type_name("FILE")
    ->configurable(false);
}

} // namespace lamino::app
