#pragma once

#include <filesystem>
#include <string>

namespace lamino
{

/** `$XDG_CACHE_HOME`, else `$HOME/.cache`, else empty. */
std::filesystem::path GetUserCacheFolder();

/** One compiled program on disk, in `$LAMINO_CACHE_DIR` or else `laminocl` in the user's cache folder.
 * The cache only saves time, so none of its failures is an error. */
class BinaryCacheEntry
{
public:
  /** `identity` holds everything that the binary depends on. */
  explicit BinaryCacheEntry(const std::string & identity);

  /** Empty when the entry is absent or damaged. */
  std::string Load() const;

  void Store(const std::string & binary) const;

private:
  std::string Checksum(const std::string & binary) const;

  std::filesystem::path m_File;
};

} // namespace lamino
