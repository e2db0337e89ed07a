#pragma once

#include "laminoScanAlignment.h"

#include <CLI/CLI.hpp>

namespace lamino::app
{

/** --tilt, --roll, --center and --center-row. */
void AddAxisOptions(CLI::App & command, AxisOptions & options);

/** A value with its uncertainty, if it has one. `unit` is 1 for pixels and a degree for angles. */
std::string Describe(const Estimate & estimate, double unit);

} // namespace lamino::app
