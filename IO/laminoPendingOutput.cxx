#include "laminoPendingOutput.h"

#include "laminoError.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <itksys/SystemTools.hxx>
#include <sys/stat.h>

#include <cstdio>
#include <regex>

namespace fs = std::filesystem;

namespace lamino
{
namespace
{

/** Such a folder cannot be swapped for another, or not without stranding the user's shell. */
bool IsPinned(const fs::path & folder)
{
  struct stat own
  {};
  struct stat parent
  {};
  std::error_code ignored;
  return fs::equivalent(folder, ".", ignored) ||
         (stat(folder.c_str(), &own) == 0 && stat(folder.parent_path().c_str(), &parent) == 0 &&
          own.st_dev != parent.st_dev);
}

} // namespace

std::string GetExtension(const std::string & name)
{
  if (!name.empty() && name.back() == '/')
    return "/";
  const fs::path path = itksys::SystemTools::LowerCase(name);
  return path.extension() == ".gz" ? path.stem().extension().string() + ".gz" : path.extension().string();
}

std::string GetSliceName(std::size_t index, std::size_t count)
{
  return fmt::format("slice_{:0{}}.tif", index, std::max<std::size_t>(5, std::to_string(count - 1).size()));
}

PendingOutput::PendingOutput(const std::string & destination, bool overwrite, double bytes)
  : m_Name(destination)
  , m_IsFolder(GetExtension(destination) == "/")
  , m_Overwrite(overwrite)
{
  try
  {
    // A link is followed, so that the output lands on the disk that it points to.
    m_Destination = fs::weakly_canonical(fs::absolute(destination));
    if (!m_Destination.has_filename())
      m_Destination = m_Destination.parent_path();
    const fs::path parent = m_Destination.parent_path();
    if (!fs::is_directory(parent))
      Fail(fmt::format("Cannot write '{}': the folder '{}' does not exist.", m_Name, parent.string()));
    VerifyReplaceable();
    if (const auto room = static_cast<double>(fs::space(parent).available); bytes > room)
      Fail(fmt::format("'{}' would take {}, but its disk has only {} free.", m_Name, FormatBytes(bytes),
                       FormatBytes(room)));

    std::string workspace = parent / ".lamino-partial-XXXXXX";
    if (mkdtemp(workspace.data()) == nullptr)
      throw std::system_error(errno, std::generic_category());
    m_Workspace = workspace;
    m_Path = m_Workspace / (m_IsFolder ? "partial" : "partial" + GetExtension(destination));
    if (m_IsFolder)
      fs::create_directory(m_Path);
  }
  catch (const std::system_error & error)
  {
    Fail(fmt::format("Cannot write '{}': {}.", m_Name, error.code().message()));
  }
}

PendingOutput::~PendingOutput()
{
  std::error_code ignored;
  fs::remove_all(m_Workspace, ignored);
}

void PendingOutput::VerifyReplaceable() const
{
  if (!fs::exists(m_Destination))
    return;
  if (m_IsFolder ? !fs::is_directory(m_Destination) : !fs::is_regular_file(m_Destination))
    Fail(fmt::format("Cannot write '{}': something of that name exists and is not a {}.", m_Name,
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
    Fail(fmt::format("'{}' exists already. Choose another name, or use --overwrite.", m_Name));
}

void PendingOutput::Commit()
{
  try
  {
    // Something may have appeared under the name meanwhile.
    VerifyReplaceable();
    if (!m_IsFolder || !fs::exists(m_Destination))
      return fs::rename(m_Path, m_Destination);
    if (renameat2(AT_FDCWD, m_Path.c_str(), AT_FDCWD, m_Destination.c_str(), RENAME_EXCHANGE) == 0)
      return;
    // Network file systems cannot swap in one step.
    const fs::path previous = m_Workspace / "previous";
    fs::rename(m_Destination, previous);
    std::error_code error;
    fs::rename(m_Path, m_Destination, error);
    if (error)
    {
      fs::rename(previous, m_Destination);
      throw std::system_error(error);
    }
  }
  catch (const std::system_error & error)
  {
    Fail(fmt::format("Cannot write '{}': {}.", m_Name, error.code().message()));
  }
}

} // namespace lamino
