#include "laminoTextHeader.h"

#include "laminoFileNames.h"

#include <itksys/SystemTools.hxx>

#include <fstream>
#include <regex>

namespace lamino
{

TextHeader::TextHeader(std::filesystem::path file)
  : path(std::move(file))
{
  const std::string extension = GetExtension(path);
  const bool isNrrd = extension == ".nrrd" || extension == ".nhdr";
  if (!isNrrd && extension != ".mha" && extension != ".mhd")
    return;
  const std::regex field(R"(\s*([\w ]*\w)\s*[=:]\s*(.*\S)\s*)");
  std::ifstream lines(path, std::ios::binary);
  for (std::string line; !fields.contains("ElementDataFile") && std::getline(lines, line);)
  {
    length += line.size() + 1;
    if (isNrrd && line.size() <= 1)
      break;
    line.resize(std::min<std::size_t>(line.size(), 1000));
    if (std::smatch match; std::regex_match(line, match, field))
      fields[match[1]] = match[2];
  }
}

std::string TextHeader::Get(const std::string & name) const
{
  const auto found = fields.find(name);
  return found != fields.end() ? itksys::SystemTools::LowerCase(found->second) : "";
}

bool TextHeader::IsFollowedByPlainPixels(std::size_t pixelBytes) const
{
  const bool isPlainNrrd = Get("encoding") == "raw" && Get("endian") != "big";
  const bool isPlainMetaImage = Get("BinaryData") == "true" && Get("CompressedData") != "true" &&
                                Get("BinaryDataByteOrderMSB") == "false" && Get("ElementByteOrderMSB") != "true";
  return (isPlainNrrd || isPlainMetaImage) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ &&
         std::filesystem::file_size(path) == length + pixelBytes;
}

} // namespace lamino
