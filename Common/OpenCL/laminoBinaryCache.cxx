#include "laminoBinaryCache.h"

#include "laminoHost.h"

#include <fmt/core.h>
#include <itksys/MD5.h>

#include <fstream>
#include <random>
#include <sstream>

namespace lamino
{
namespace
{

constexpr std::size_t DigestLength = 32;

std::string Digest(const std::string & text)
{
  std::string digest(DigestLength, '0');
  itksysMD5 * md5 = itksysMD5_New();
  itksysMD5_Initialize(md5);
  itksysMD5_Append(md5, reinterpret_cast<const unsigned char *>(text.data()), static_cast<int>(text.size()));
  itksysMD5_FinalizeHex(md5, digest.data());
  itksysMD5_Delete(md5);
  return digest;
}

} // namespace

std::filesystem::path GetUserCacheFolder()
{
  const std::filesystem::path home = GetEnvironment("HOME");
  const std::filesystem::path cache = GetEnvironment("XDG_CACHE_HOME");
  return cache.empty() && !home.empty() ? home / ".cache" : cache;
}

BinaryCacheEntry::BinaryCacheEntry(const std::string & identity)
{
  std::filesystem::path folder = GetEnvironment("LAMINO_CACHE_DIR");
  if (folder.empty() && !GetUserCacheFolder().empty())
    folder = GetUserCacheFolder() / "laminocl";
  if (!folder.empty())
    m_File = folder / (Digest(identity) + ".bin");
}

// Drivers crash on damaged binaries. The name is included so that a file of another entry is rejected too.
std::string BinaryCacheEntry::Checksum(const std::string & binary) const
{
  return Digest(m_File.filename().string() + binary);
}

std::string BinaryCacheEntry::Load() const
{
  std::ostringstream stream;
  stream << std::ifstream(m_File, std::ios::binary).rdbuf();
  const std::string content = stream.str();
  if (content.size() <= DigestLength || content.substr(0, DigestLength) != Checksum(content.substr(DigestLength)))
    return {};
  return content.substr(DigestLength);
}

void BinaryCacheEntry::Store(const std::string & binary) const
{
  if (m_File.empty())
    return;
  std::error_code ignored;
  std::filesystem::create_directories(m_File.parent_path(), ignored);

  // Renaming is atomic, so concurrent writers and readers only ever see whole files.
  std::random_device random;
  const std::string temporary = fmt::format("{}.{:08x}{:08x}", m_File.string(), random(), random());
  std::ofstream file(temporary, std::ios::binary);
  file << Checksum(binary) << binary;
  file.close();
  if (file)
    std::filesystem::rename(temporary, m_File, ignored);
  std::filesystem::remove(temporary, ignored);
}

} // namespace lamino
