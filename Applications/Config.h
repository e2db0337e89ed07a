#pragma once

#include <CLI/CLI.hpp>

namespace lamino::app
{

/** Adds --config, which gives the options that the command line leaves out. Call it before adding those. */
void AddConfigOption(CLI::App & command);

} // namespace lamino::app
