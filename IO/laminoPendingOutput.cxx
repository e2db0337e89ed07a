#include "laminoPendingOutput.h"

#include "laminoError.h"
#include "laminoFile.h"
#include "laminoFileNames.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <regex>

namespace fs = std::filesystem;

namespace lamino
{
namespace
{

constexpr const char * LockName = "lock";

/** A link is followed, so that the output lands on the disk that it points to. */
fs::path Resolve(const std::string & destination)
{
  const fs::path path = fs::weakly_canonical(fs::absolute(destination));
  return path.has_filename() ? path : path.parent_path();
}

/** What a folder's files take on the disk, without their holes. */
double CountStoredBytes(const fs::path & folder)
{
  double bytes = 0;
  std::error_code ignored;
  for (const auto & entry : fs::recursive_directory_iterator(folder, ignored))
    if (struct stat status{}; lstat(entry.path().c_str(), &status) == 0)
      bytes += 512 * static_cast<double>(status.st_blocks);
  return bytes;
}

/** Such a folder cannot be swapped for another, or not without stranding the user's shell. */
bool IsPinned(const fs::path & folder)
{
  struct stat own{};
  struct stat parent{};
  std::error_code ignored;
  return fs::equivalent(folder, ".", ignored) ||
         (stat(folder.c_str(), &own) == 0 && stat(folder.parent_path().c_str(), &parent) == 0 &&
          own.st_dev != parent.st_dev);
}

/** The old folder ends up at or beside `source`. */
void ReplaceFolder(const fs::path & source, const fs::path & destination)
{
  if (renameat2(AT_FDCWD, source.c_str(), AT_FDCWD, destination.c_str(), RENAME_EXCHANGE) == 0)
    return;
  // Network file systems cannot swap in one step.
  const fs::path previous = source.parent_path() / "previous";
  fs::rename(destination, previous);
  std::error_code error;
  fs::rename(source, destination, error);
  if (error)
  {
    fs::rename(previous, destination);
    throw std::system_error(error);
  }
}

} // namespace

fs::path PendingOutput::LocateWorkspace(const std::string & destination)
{
  const fs::path path = Resolve(destination);
  constexpr std::size_t maxName = 230;
  return path.parent_path() / (".lamino-partial-" + path.filename().string().substr(0, maxName) + ".work");
}

PendingOutput::PendingOutput(const std::string & destination, bool overwrite, double bytes, Leftovers leftovers)
  : m_Name(destination)
  , m_IsFolder(GetExtension(destination) == "/")
  , m_Overwrite(overwrite)
{
  try
  {
    m_Destination = Resolve(destination);
    m_Workspace = LocateWorkspace(destination);
    const fs::path parent = m_Destination.parent_path();
    if (!fs::is_directory(parent))
      throw FileError(fmt::format("Cannot write '{}': the folder '{}' does not exist.", m_Name, parent.string()));
    VerifyReplaceable();
    if (const auto room = static_cast<double>(fs::space(parent).available) + CountStoredBytes(m_Workspace);
        bytes > room)
      Fail(fmt::format("'{}' would take {}, but its disk has only {} free.", m_Name, FormatBytes(bytes),
                       FormatBytes(room)));

    Claim();
    m_Path = m_Workspace / (m_IsFolder ? "partial" : "partial" + GetExtension(destination));
    if (leftovers == Leftovers::Delete)
      Clear();
  }
  catch (const std::system_error & error)
  {
    throw FileError(fmt::format("Cannot write '{}': {}.", m_Name, error.code().message()));
  }
}

PendingOutput::~PendingOutput()
{
  std::error_code ignored;
  if (m_IsKept)
    return;
  fs::remove_all(m_Workspace, ignored);
  // NFS keeps a deleted file in its folder while it is open.
  m_Lock.reset();
  fs::remove(m_Workspace, ignored);
}

void PendingOutput::Claim()
{
  m_IsKept = mkdir(m_Workspace.c_str(), S_IRWXU) != 0;
  if (m_IsKept && errno != EEXIST)
    throw std::system_error(errno, std::generic_category());
  // Its name can be foreseen, so in a shared folder it may be another user's, or a link.
  if (struct stat status{};
      m_IsKept && (lstat(m_Workspace.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid()))
    throw FileError(
      fmt::format("Cannot write '{}': '{}' is in the way, and is no folder of yours.", m_Name, m_Workspace.string()));
  m_Lock = std::make_unique<File>(m_Workspace / LockName, O_RDWR | O_CREAT);
  if (!m_Lock->TryLock())
    throw FileError(fmt::format("Cannot write '{}': another run is writing it.", m_Name));
}

void PendingOutput::Clear()
{
  for (const auto & entry : fs::directory_iterator(m_Workspace))
    if (entry.path().filename() != LockName)
      fs::remove_all(entry.path());
  m_IsKept = false;
}

void PendingOutput::VerifyReplaceable() const
{
  if (!fs::exists(m_Destination))
    return;
  if (m_IsFolder ? !fs::is_directory(m_Destination) : !fs::is_regular_file(m_Destination))
    throw FileError(fmt::format("Cannot write '{}': something of that name exists and is not a {}.", m_Name,
                                m_IsFolder ? "folder" : "file"));
  if (m_IsFolder)
  {
    if (IsPinned(m_Destination))
      Fail(fmt::format("'{}' is the working folder or a mount point. Name a new folder inside it for the slices.",
                       m_Name));
    const std::regex sliceName(R"(slice_\d+\.tif)");
    for (const auto & entry : fs::directory_iterator(m_Destination))
      if (!entry.is_regular_file() || !std::regex_match(entry.path().filename().string(), sliceName))
        Fail(fmt::format("The folder '{}' holds '{}', which is not a slice. Name a new folder.", m_Name,
                         entry.path().filename().string()));
    if (fs::is_empty(m_Destination))
      return;
  }
  if (!m_Overwrite)
    throw FileError(fmt::format("'{}' exists already. Choose another name, or use `overwrite`.", m_Name), EEXIST);
}

void PendingOutput::Commit()
{
  try
  {
    // Something may have appeared under the name meanwhile.
    VerifyReplaceable();
    if (!m_IsFolder || !fs::exists(m_Destination))
      fs::rename(m_Path, m_Destination);
    else
      ReplaceFolder(m_Path, m_Destination);
    m_IsKept = false;
  }
  catch (const std::system_error & error)
  {
    throw FileError(fmt::format("Cannot write '{}': {}.", m_Name, error.code().message()));
  }
}

} // namespace lamino
