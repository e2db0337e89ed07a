#include "laminoTestHarness.h"

#include <fmt/core.h>
#include <itkMacro.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>

namespace fs = std::filesystem;

namespace lamino::testing
{
namespace
{

fs::path MakeTemporaryFolder()
{
  std::string pattern = fs::temp_directory_path() / "lamino-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::runtime_error("Cannot make a temporary folder");
  return pattern;
}

} // namespace

std::string GetError(const std::function<void()> & action)
{
  try
  {
    action();
  }
  catch (const itk::ExceptionObject & error)
  {
    return error.GetDescription();
  }
  return "no error";
}

ScopedVariable::ScopedVariable(std::string name, const std::string & value)
  : m_Name(std::move(name))
{
  if (const char * previous = std::getenv(m_Name.c_str()))
    m_Previous = previous;
  setenv(m_Name.c_str(), value.c_str(), 1);
}

ScopedVariable::~ScopedVariable()
{
  if (m_Previous)
    setenv(m_Name.c_str(), m_Previous->c_str(), 1);
  else
    unsetenv(m_Name.c_str());
}

std::string ReadText(const fs::path & path)
{
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void WriteText(const fs::path & path, const std::string & text)
{
  std::ofstream(path, std::ios::binary) << text;
}

std::vector<std::string> ListFolder(const fs::path & folder)
{
  std::vector<std::string> names;
  for (const auto & entry : fs::directory_iterator(folder))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

fs::path GetProgramFolder()
{
  return fs::read_symlink("/proc/self/exe").parent_path();
}

CommandResult RunShell(const std::string & command)
{
  const fs::path logs = MakeTemporaryFolder();
  const ScopedVariable programs("PROGRAMS", GetProgramFolder());
  const ScopedVariable logFolder("LOGS", logs);
  const int status = // NOLINTNEXTLINE(bugprone-command-processor): the tests are shell lines.
    std::system(fmt::format(R"(PATH="$PROGRAMS:$PATH"; ( {} ) >"$LOGS/out" 2>"$LOGS/err")", command).c_str());
  CommandResult result{ WEXITSTATUS(status), ReadText(logs / "out"), ReadText(logs / "err") };
  fs::remove_all(logs);
  return result;
}

InScratchFolder::InScratchFolder()
  : m_Folder(MakeTemporaryFolder())
{
  fs::current_path(m_Folder);
}

InScratchFolder::~InScratchFolder()
{
  std::error_code ignored;
  fs::current_path(m_Previous, ignored);
  fs::remove_all(m_Folder, ignored);
}

std::string InScratchFolder::Succeed(const std::string & command)
{
  const auto result = RunShell(command);
  EXPECT_EQ(result.status, 0) << command;
  EXPECT_EQ(result.errors, "") << command;
  return result.output;
}

void InScratchFolder::ExpectRefusal(const std::string & command, const std::string & cause)
{
  SCOPED_TRACE(command);
  const auto before = ListFolder();
  const auto result = RunShell(command);
  // Statuses from 128 on are those of crashes.
  EXPECT_THAT(result.status, ::testing::AllOf(::testing::Gt(0), ::testing::Lt(128)));
  EXPECT_THAT(result.errors, HasSubstr(cause));
  EXPECT_EQ(std::ranges::count(result.errors, '\n'), 1) << result.errors;
  EXPECT_EQ(ListFolder(), before);
}

} // namespace lamino::testing
