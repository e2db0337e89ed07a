#pragma once

#include "laminoIteration.h"

#include <CLI/CLI.hpp>

namespace lamino::app
{

/** --algorithm, which fills `options` for any but fbp, and the options that only go with those. */
void AddIterationOptions(CLI::App & command, std::optional<IterationOptions> & options);

} // namespace lamino::app
