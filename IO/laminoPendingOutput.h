#pragma once

#include <filesystem>
#include <memory>
#include <string>

#pragma GCC visibility push(default)
namespace lamino
{

class File;

/** A file or folder that gets its name only when it is complete. Until then it lies in a hidden folder beside its
 * destination, which goes away with this object. */
class PendingOutput
{
public:
  /** What becomes of the contents that an interrupted run left in the hidden folder. */
  enum class Leftovers
  {
    Delete,
    /** They stay, also after this object, until Clear() or SetKept(false). */
    Keep
  };

  /** A `destination` that ends in a slash is a folder of numbered slices. Throws at once if it may not or cannot be
   * written, if another process is writing it, or if the disk has no room for `bytes`. */
  PendingOutput(const std::string & destination, bool overwrite, double bytes, Leftovers leftovers = Leftovers::Delete);

  /** The hidden folder. It does not depend on the run. */
  static std::filesystem::path LocateWorkspace(const std::string & destination);

  PendingOutput(const PendingOutput &) = delete;
  PendingOutput & operator=(const PendingOutput &) = delete;
  ~PendingOutput();

  /** Where to write. It has the destination's extension, in lower case. */
  const std::filesystem::path & GetPath() const { return m_Path; }

  /** The destination as the caller gave it. */
  const std::string & GetName() const { return m_Name; }

  /** Empties the hidden folder. */
  void Clear();

  /** Whether the hidden folder outlasts this object without Commit(). */
  void SetKept(bool isKept) { m_IsKept = isKept; }

  void Commit();

private:
  void VerifyReplaceable() const;
  void Claim();

  std::string m_Name;
  bool m_IsFolder;
  bool m_Overwrite;
  std::filesystem::path m_Destination;
  std::filesystem::path m_Workspace;
  std::filesystem::path m_Path;
  std::unique_ptr<File> m_Lock;
  bool m_IsKept = false;
};

} // namespace lamino
#pragma GCC visibility pop
