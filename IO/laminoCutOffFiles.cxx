#include "laminoCutOffFiles.h"

#include "laminoPendingOutput.h"

#include <itksys/SystemTools.hxx>
#include <nifti1_io.h>
#include <tiffio.h>
#include <zlib.h>

#include <fstream>
#include <map>
#include <regex>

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
  return fields["encoding"] == "raw" && IsShorterThan(path, length + pixelBytes);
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

bool IsTiffCutOff(const fs::path & path)
{
  bool failed = false;
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  const auto note = [](TIFF *, void * flag, const char *, const char *, va_list) {
    return static_cast<int>(*static_cast<bool *>(flag) = true);
  };
  bool warned = false;
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note, &failed);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), note, &warned);
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> file(TIFFOpenExt(path.c_str(), "r", options.get()), TIFFClose);
  while (file && !failed)
  {
    const std::uint32_t last =
      (TIFFIsTiled(file.get()) != 0 ? TIFFNumberOfTiles(file.get()) : TIFFNumberOfStrips(file.get())) - 1;
    if (IsShorterThan(path, TIFFGetStrileOffset(file.get(), last) + TIFFGetStrileByteCount(file.get(), last)))
      return true;
    if (TIFFLastDirectory(file.get()) != 0)
      return false;
    failed = TIFFReadDirectory(file.get()) == 0;
  }
  return true;
}

} // namespace

bool IsCutOff(const fs::path & path, std::size_t pixelBytes)
{
  const std::string extension = GetExtension(path);
  if (extension == ".mha" || extension == ".mhd")
    return IsMetaImageCutOff(path, pixelBytes);
  if (extension == ".nii" || extension == ".nii.gz" || extension == ".hdr" || extension == ".img")
    return IsNiftiCutOff(path);
  if (extension == ".tif" || extension == ".tiff")
    return IsTiffCutOff(path);
  return extension == ".nrrd" && IsNrrdCutOff(path, pixelBytes);
}

} // namespace lamino
