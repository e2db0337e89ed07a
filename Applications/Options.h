// The command's face of the library's option tables.
#pragma once

#include "laminoJobOptions.h"

#include <CLI/CLI.hpp>

namespace lamino::app
{

/** Their callbacks run in the table's order. */
void AddOptions(CLI::App & command, const OptionTable & table);

/** The library names an option as `name`, and the command as --name. */
std::string SpellOptions(const std::string & message);

/** The reference page of all subcommands, in Markdown. */
std::string DescribeOptions(const CLI::App & app);

Option MakeDeviceOption(std::string & choice, bool takesSeveral = false);
Option MakeQuietOption(bool & quiet);

} // namespace lamino::app
