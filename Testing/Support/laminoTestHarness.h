#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <optional>

namespace lamino::testing
{

using ::testing::HasSubstr;

/** The description of the itk::ExceptionObject that `action` throws, or "no error". */
std::string GetError(const std::function<void()> & action);

/** Sets an environment variable while it lives. */
class ScopedVariable
{
public:
  ScopedVariable(std::string name, const std::string & value);
  ScopedVariable(const ScopedVariable &) = delete;
  ScopedVariable & operator=(const ScopedVariable &) = delete;
  ~ScopedVariable();

private:
  std::string m_Name;
  std::optional<std::string> m_Previous;
};

std::string ReadText(const std::filesystem::path & path);
void WriteText(const std::filesystem::path & path, const std::string & text);

/** The names in a folder, hidden ones too, sorted. */
std::vector<std::string> ListFolder(const std::filesystem::path & folder = ".");

/** The folder of the built programs. */
std::filesystem::path GetProgramFolder();

struct CommandResult
{
  int status;
  std::string output;
  std::string errors;
};

/** Runs a shell command with the built programs on its PATH. */
CommandResult RunShell(const std::string & command);

/** Runs each test in a new, empty working folder. */
class InScratchFolder : public ::testing::Test
{
protected:
  InScratchFolder();
  ~InScratchFolder() override;

  /** Expects success and silence on stderr, and gives stdout. */
  static std::string Succeed(const std::string & command);

  /** Expects a failure with one line on stderr that holds `cause`, and no change to the folder's listing. */
  static void ExpectRefusal(const std::string & command, const std::string & cause);

private:
  std::filesystem::path m_Previous = std::filesystem::current_path();
  std::filesystem::path m_Folder;
};

} // namespace lamino::testing
