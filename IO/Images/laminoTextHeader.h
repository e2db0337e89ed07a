#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace lamino
{

/** What ITK does not pass on of a NRRD or MetaImage header. Empty for other formats. */
struct TextHeader
{
  explicit TextHeader(std::filesystem::path file);

  /** In lower case, or empty. */
  std::string Get(const std::string & name) const;

  /** Whether the rest of the file is just `pixelBytes` of pixels, as they would be in memory. */
  bool IsFollowedByPlainPixels(std::size_t pixelBytes) const;

  std::filesystem::path path;
  std::map<std::string, std::string> fields;
  /** In bytes. */
  std::size_t length = 0;
};

} // namespace lamino
