#include "laminoDetachedFiles.h"

#include "laminoFileNames.h"
#include "laminoText.h"
#include "laminoTextHeader.h"

#include <fstream>
#include <regex>

namespace fs = std::filesystem;

namespace lamino
{
namespace
{

/** The names that follow a field which says LIST. */
std::vector<fs::path> ReadList(const fs::path & header)
{
  const std::regex start(R"(\s*(ElementDataFile|data ?file)\s*[=:]\s*LIST.*)");
  std::vector<fs::path> files;
  std::ifstream lines(header);
  bool isListed = false;
  for (std::string line; std::getline(lines, line);)
  {
    line = Trim(line.substr(0, line.find('\r')));
    if (isListed)
      files.push_back(header.parent_path() / line);
    else
      isListed = std::regex_match(line.substr(0, 100), start);
  }
  return files;
}

/** Those that have any number between `before` and `after`. */
std::vector<fs::path> FindNumbered(const fs::path & before, const std::string & after)
{
  const std::string prefix = before.filename();
  const std::regex number(R"( *-?\d+)");
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto & entry : fs::directory_iterator(fs::absolute(before).parent_path(), ignored))
  {
    const std::string name = entry.path().filename();
    if (std::smatch match; name.starts_with(prefix) &&
                           std::regex_search(name.begin() + static_cast<std::ptrdiff_t>(prefix.size()), name.end(),
                                             match, number, std::regex_constants::match_continuous))
      files.push_back(entry.path().parent_path() / (prefix + match.str()).append(after));
  }
  return files;
}

} // namespace

std::vector<fs::path> ListDetachedFiles(const fs::path & path)
{
  if (const std::string extension = GetExtension(path); extension == ".hdr" || extension == ".img")
    return { fs::path(path).replace_extension(".hdr"), fs::path(path).replace_extension(".img"),
             fs::path(path).replace_extension(".img.gz") };
  TextHeader header(path);
  const std::string name = header.fields["ElementDataFile"] + header.fields["data file"] + header.fields["datafile"];
  if (name.empty() || header.Get("ElementDataFile") == "local")
    return {};
  if (name == "LIST" || name.starts_with("LIST "))
    return ReadList(path);
  // Such as "slice%03d.raw 1 40 1".
  if (std::smatch match; std::regex_match(name, match, std::regex(R"((.*)%\d*[diu](.*?)(\s+-?\d+)*)")))
    return FindNumbered("." / path.parent_path() / match.str(1), match[2]);
  return { path.parent_path() / name };
}

} // namespace lamino
