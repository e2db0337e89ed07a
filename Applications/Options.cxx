#include "Options.h"

#include <cstring>
#include <fmt/format.h>
#include <itksys/SystemTools.hxx>

namespace lamino::app
{
namespace
{

constexpr const char * DefaultOpening = " (default: ";

std::string DescribeInRow(const CLI::Option & option)
{
  const std::string & help = option.get_description();
  const std::size_t end = std::min(help.find(DefaultOpening), help.size());
  const std::size_t start = end + std::strlen(DefaultOpening);
  const std::string byDefault = end < help.size() ? help.substr(start, help.size() - 1 - start) : "";
  const std::string value = option.nonpositional() && option.get_expected_max() > 0 ? ' ' + option.get_type_name() : "";
  return fmt::format("| `{}{}` | {} | {} |\n", option.get_name(), value, help.substr(0, end),
                     option.get_required() ? "required" : byDefault);
}

std::set<std::string> & GetNames()
{
  static std::set<std::string> names;
  return names;
}

/** A group that several subcommands share stands once. */
void Describe(const CLI::App & command,
              const std::string & name,
              std::map<std::string, std::string> & shared,
              std::string & page)
{
  const std::string heading = "\n| Option | Meaning | Default |\n|---|---|---|\n";
  std::string own;
  std::map<std::string, std::string> groups;
  for (const CLI::Option * option : command.get_options())
    if (!option->get_group().empty() && option != command.get_help_ptr())
      (option->get_group() == "Options" ? own : groups[option->get_group()]) += DescribeInRow(*option);
  std::vector<std::string> links;
  for (const auto & [group, rows] : groups)
  {
    links.push_back(
      fmt::format("[{}](#{})", group, CLI::detail::find_and_replace(CLI::detail::to_lower(group), " ", "-")));
    shared[group] = heading + rows;
  }
  if (!own.empty())
    page += fmt::format(
      "\n## `{}`\n\n{}{}\n{}{}", name, command.get_description(),
      links.empty() ? "" : fmt::format(" It also takes the options under {}.", fmt::join(links, ", ")), heading, own);
  for (const CLI::App * inner : command.get_subcommands({}))
    Describe(*inner, name + ' ' + inner->get_name(), shared, page);
}

} // namespace

void AddOptions(CLI::App & command, const OptionTable & table)
{
  for (const Option & option : table)
  {
    GetNames().insert(option.name);
    const std::string name = (option.need == Option::Need::Positional ? "" : "--") + option.name;
    const auto parse = [name, binding = option.binding](const std::string & text) {
      try
      {
        binding.parse(text);
      }
      catch (const itk::ExceptionObject & error)
      {
        throw CLI::ValidationError(name, SpellOptions(error.GetDescription()));
      }
    };
    using List = std::vector<std::string>;
    CLI::Option * added = nullptr;
    if (option.value.empty())
      added = command.add_flag_callback(name, [parse] { parse("true"); }, option.help);
    else if (option.value.ends_with("...") && !option.value.contains(','))
      added = command
                .add_option_function<List>(
                  name, [parse](const List & items) { std::ranges::for_each(items, parse); }, option.help)
                ->type_name(option.value.substr(0, option.value.find('.')));
    else
      added = command.add_option_function<std::string>(name == "--output" ? "-o,--output" : name, parse, option.help)
                ->type_name(option.value);
    if (option.value[0] == '[')
      added->expected(0, 1);
    added->required(option.need != Option::Need::Optional)
      ->group(option.help.empty() ? "" : (option.group.empty() ? "Options" : option.group));
    if (!option.byDefault.empty())
      added->description(option.help + DefaultOpening + option.byDefault + ')');
  }
}

std::string SpellOptions(const std::string & message)
{
  std::string spelt = message;
  for (const std::string & name : GetNames())
    itksys::SystemTools::ReplaceString(spelt, fmt::format("`{}`", name), "--" + name);
  return spelt;
}

std::string DescribeOptions(const CLI::App & app)
{
  std::string page = "# Options\n\n`lamino --reference` prints this page. [The command](command.md) explains the "
                     "subcommands, and how a configuration file gives these options.\n";
  std::map<std::string, std::string> shared;
  for (const CLI::App * command : app.get_subcommands({}))
    Describe(*command, "lamino " + command->get_name(), shared, page);
  for (const auto & [group, rows] : shared)
    page += fmt::format("\n## {}\n{}", group, rows);
  return page;
}

Option MakeDeviceOption(std::string & choice, bool takesSeveral)
{
  return { "device",
           "D",
           fmt::format("An index or part of a name from 'lamino devices'{}", takesSeveral ? ", a list, or 'all'" : ""),
           "the best GPU",
           { Bind(choice).parse } };
}

Option MakeQuietOption(bool & quiet)
{
  return { "quiet", "", "Print only errors and warnings", "", { Bind(quiet).parse } };
}

} // namespace lamino::app
