// What the jobs find, as the command prints it in JSON and as Python gives it.
#pragma once

#include "laminoGeometryEstimator.h"
#include "laminoMosaic.h"
#include "laminoScan.h"

#include <nlohmann/json.hpp>

namespace lamino
{

using Json = nlohmann::ordered_json;
/** Turns the `names` of options in a sentence into those of a front end. */
using Spelling = std::function<std::string(const std::string &)>;

Json Describe(const Scan & scan, const Spelling & spell);
Json Describe(const MosaicReport & report, const Spelling & spell);
Json Describe(const Alignment & found);

/** File names need not be UTF-8. */
std::string ToText(const Json & json);

} // namespace lamino
