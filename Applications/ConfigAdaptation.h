// Which settings of a configuration file no longer hold under the command line's.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace lamino::app
{

struct Settings
{
  /** By the options' long names, as the command line would give them. */
  using Values = std::map<std::string, std::string>;

  Values values;
  /** What a record says was found in its scan: see AxisOptions::found. */
  std::string found;
  bool hasDerivedPixelSize = false;
};

struct Adaptation
{
  std::set<std::string> dropped;
  Settings::Values added;
  std::vector<std::string> warnings;
};

/** `given` are the options of the command line. It opens the scan if that is not the file's. */
Adaptation Adapt(const Settings & file, const Settings::Values & given, const std::string & fileName);

} // namespace lamino::app
