#include "laminoProgramSource.h"

#include "laminoError.h"
#include "laminoHost.h"
#include "laminoOpenCLUtil.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <set>

namespace lamino
{
namespace
{

std::string GetKernelFolder()
{
  return GetEnvironment("LAMINO_KERNEL_PATH");
}

std::string ReadFile(const std::string & path, const char * origin)
{
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf()))
    throw FileError(fmt::format("Cannot read the kernel file '{}'{}.", path, origin));
  if (text.str().contains('\0'))
    Fail(fmt::format("The kernel file '{}' is not UTF-8 text.", path));
  return text.str();
}

std::string ReadLibraryFile(const std::string & name)
{
  if (const std::string folder = GetKernelFolder(); !folder.empty())
  {
    std::filesystem::path path = folder + "/" + name;
    std::error_code ignored;
    for (const auto & room : std::filesystem::directory_iterator(folder, ignored))
      path = std::filesystem::exists(room.path() / name, ignored) ? room.path() / name : path;
    return ReadFile(path, ", in the folder that LAMINO_KERNEL_PATH names");
  }
  static const std::map<std::string, const char *> embedded{
#include "laminoEmbeddedKernels.inc"
  };
  const auto found = embedded.find(name);
  if (found == embedded.end())
    Fail(fmt::format("LaminoCL has no kernel file '{}'.", name));
  return found->second;
}

/** A directive that makes compiler messages name the file. */
std::string LineMarker(std::size_t line, std::string name)
{
  std::replace_if(name.begin(), name.end(), [](char c) { return c == '"' || c == '\\' || c < ' '; }, '_');
  return fmt::format("#line {} \"{}\"\n", line, name);
}

// The embedded files are not on disk, so the compiler cannot resolve includes. Each is included once.
std::string ResolveIncludes(const std::string & name, const std::string & text, std::set<std::string> & included)
{
  static const std::regex directive(R"re(\s*#\s*include\s*"([^"]+)")re");
  std::string result = LineMarker(1, name);
  static const std::string byteOrderMark = "\xEF\xBB\xBF";
  std::istringstream lines(text.substr(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0));
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number)
  {
    std::smatch match;
    if (!std::regex_search(line, match, directive, std::regex_constants::match_continuous))
    {
      result += line + '\n';
      continue;
    }
    const std::string file = match[1];
    if (included.insert(file).second)
      result += ResolveIncludes(file, ReadLibraryFile(file), included);
    result += LineMarker(number + 1, name);
  }
  return result;
}

} // namespace

ProgramSource ProgramSource::Library(const std::string & fileName)
{
  return Text(fileName, fmt::format("#include \"{}\"\n", fileName));
}

ProgramSource ProgramSource::Text(const std::string & name, const std::string & text)
{
  ProgramSource source;
  source.m_Name = name;
  source.m_Text = text;
  return source;
}

ProgramSource ProgramSource::File(const std::string & path)
{
  return Text(path, ReadFile(path, ""));
}

ProgramSource & ProgramSource::DefineFloat(const std::string & name, double value)
{
  return DefineText(name, fmt::format("({:.9e}f)", static_cast<float>(value)));
}

ProgramSource & ProgramSource::DefineType(const std::string & name, const std::type_info & type)
{
  m_NeedsFp64 = m_NeedsFp64 || type == typeid(double);
  return DefineText(name, GetTypename(type));
}

ProgramSource & ProgramSource::DefineText(const std::string & name, const std::string & code)
{
  m_Defines += fmt::format("#define {} {}\n", name, code);
  return *this;
}

ProgramSource & ProgramSource::LimitRegisters(std::size_t count)
{
  m_MaxRegisters = count;
  return *this;
}

std::string ProgramSource::GetKey() const
{
  return fmt::format("{}\n{}\n{}{}", GetKernelFolder(), m_MaxRegisters, m_Defines, m_Text);
}

std::string ProgramSource::Assemble() const
{
  std::set<std::string> included;
  return (m_NeedsFp64 ? Get64BitPragma() : "") + m_Defines + ResolveIncludes(m_Name, m_Text, included);
}

} // namespace lamino
