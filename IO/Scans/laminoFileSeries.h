#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lamino
{

/** The TIFF files of one series, in the order of the numbers in their names. */
struct FileSeries
{
  /** Those in a folder, or those that match a shell pattern. Hidden files and other formats are passed over. Throws if
   * there are none, or if the names leave the order open. */
  static FileSeries Find(const std::string & folderOrPattern);

  std::vector<std::filesystem::path> files;
  /** Describes the first gap in the numbering. Empty without one. */
  std::string gap;
  /** Says so if the numbering starts after 1. */
  std::string lateStart;
};

} // namespace lamino
