#include "laminoCutOffFiles.h"

#include "laminoPendingOutput.h"

#include <itksys/SystemTools.hxx>
#include <nifti1_io.h>
#include <zlib.h>

#include <fstream>
#include <map>
#include <regex>
#include <sstream>

namespace fs = std::filesystem;

namespace lamino
{
namespace
{

bool IsShorterThan(const fs::path & path, std::size_t bytes)
{
  std::error_code error;
  return fs::file_size(path, error) < bytes || error;
}

/** The fields of a text header, and its length up to the line `last` or the first empty one. */
std::pair<std::map<std::string, std::string>, std::size_t> ReadHeader(const fs::path & path, const std::string & last)
{
  const std::regex field(R"(\s*([\w ]*\w)\s*[=:]\s*(.*\S)\s*)");
  std::map<std::string, std::string> fields;
  std::size_t length = 0;
  std::ifstream file(path, std::ios::binary);
  for (std::string line; fields.count(last) == 0 && std::getline(file, line);)
  {
    length += line.size() + 1;
    if (last.empty() && line.size() <= 1)
      break;
    line.resize(std::min<std::size_t>(line.size(), 1000));
    if (std::smatch match; std::regex_match(line, match, field))
      fields[match[1]] = match[2];
  }
  return { fields, length };
}

bool IsMetaImageCutOff(const fs::path & path, std::size_t pixelBytes)
{
  auto [fields, length] = ReadHeader(path, "ElementDataFile");
  const auto get = [&header = fields](const char * name) { return itksys::SystemTools::LowerCase(header[name]); };
  const std::size_t stored =
    get("CompressedData") == "true" ? std::strtoull(get("CompressedDataSize").c_str(), nullptr, 10) : pixelBytes;
  if (get("BinaryData") == "false")
    return false;
  if (get("ElementDataFile") == "local" || get("ElementDataFile").empty())
    return IsShorterThan(path, length + stored);
  // The field may also be a list or a pattern of slices.
  const fs::path data = path.parent_path() / fields["ElementDataFile"];
  return fs::exists(data) && IsShorterThan(data, stored);
}

bool IsNrrdCutOff(const fs::path & path, std::size_t pixelBytes)
{
  auto [fields, length] = ReadHeader(path, "");
  return fields["encoding"] == "raw" && fields.count("data file") + fields.count("datafile") == 0 &&
         IsShorterThan(path, length + pixelBytes);
}

bool IsNiftiCutOff(const fs::path & path)
{
  const std::unique_ptr<nifti_image, decltype(&nifti_image_free)> header(nifti_image_read(path.c_str(), 0),
                                                                         nifti_image_free);
  if (!header)
    return true;
  // zlib reads plain files too.
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(header->iname, "rb"), gzclose);
  const auto lastByte = static_cast<z_off_t>(std::max(header->iname_offset, 0) + nifti_get_volsize(header.get()) - 1);
  return !file || gzseek(file.get(), lastByte, SEEK_SET) < 0 || gzgetc(file.get()) < 0;
}

/** The little-endian number of four bytes at `offset`. */
std::size_t ReadWord(const fs::path & path, std::streamoff offset)
{
  std::ifstream file(path, std::ios::binary);
  file.seekg(offset);
  std::size_t word = 0;
  for (unsigned int shift = 0; shift < 32; shift += 8)
    word |= static_cast<std::size_t>(file.get() & 0xFF) << shift;
  return word;
}

bool IsVtkCutOff(const fs::path & path, std::size_t pixelBytes)
{
  const std::regex lastLine("(LOOKUP_TABLE|COLOR_SCALARS|VECTORS|TENSORS) ");
  std::ifstream file(path, std::ios::binary);
  std::size_t length = 0;
  for (std::string line; std::getline(file, line) && line.rfind("ASCII", 0) != 0;)
  {
    length += line.size() + 1;
    if (std::regex_search(line.substr(0, 20), lastLine, std::regex_constants::match_continuous))
      return IsShorterThan(path, length + pixelBytes);
  }
  return false;
}

/** Compressed data cannot hold the end marker, and only they follow the last start of a scan. */
bool IsJpegCutOff(const fs::path & path)
{
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str().find("\xFF\xD9", bytes.str().rfind("\xFF\xDA")) == std::string::npos;
}

} // namespace

bool IsCutOff(const fs::path & path, std::size_t pixelBytes)
{
  const std::string extension = GetExtension(path);
  if (extension == ".mha" || extension == ".mhd")
    return IsMetaImageCutOff(path, pixelBytes);
  if (extension == ".nii" || extension == ".nii.gz" || extension == ".hdr" || extension == ".img")
    return IsNiftiCutOff(path);
  if (extension == ".jpg" || extension == ".jpeg")
    return IsJpegCutOff(path);
  if (extension == ".vtk")
    return IsVtkCutOff(path, pixelBytes);
  if (extension == ".bmp")
    return IsShorterThan(path, ReadWord(path, 2));
  // An extended header may follow the first 1,024 bytes. Only in a little-endian file are the mode and the
  // first axis small numbers.
  if (extension == ".mrc" || extension == ".rec")
    return IsShorterThan(path, 1024 + (ReadWord(path, 12) < 256 && ReadWord(path, 64) < 256 ? ReadWord(path, 92) : 0) +
                                 pixelBytes);
  return extension == ".nrrd" && IsNrrdCutOff(path, pixelBytes);
}

std::optional<std::size_t> FindPlainPixels(const fs::path & path, std::size_t pixelBytes)
{
  const bool isNrrd = GetExtension(path) == ".nrrd";
  if (!isNrrd && GetExtension(path) != ".mha")
    return std::nullopt;
  auto [fields, length] = ReadHeader(path, isNrrd ? "" : "ElementDataFile");
  const auto get = [&header = fields](const char * name) { return itksys::SystemTools::LowerCase(header[name]); };
  const bool isPlain = isNrrd ? get("encoding") == "raw" && get("endian") != "big"
                              : get("BinaryData") == "true" && get("CompressedData") != "true" &&
                                  get("BinaryDataByteOrderMSB") == "false" && get("ElementByteOrderMSB") != "true";
  return isPlain && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && fs::file_size(path) == length + pixelBytes
           ? std::optional(length)
           : std::nullopt;
}

} // namespace lamino
