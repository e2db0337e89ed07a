#include "laminoCutOffFiles.h"

#include "laminoFileNames.h"
#include "laminoTextHeader.h"

#include <nifti1_io.h>
#include <zlib.h>

#include <fstream>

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

bool IsMetaImageCutOff(const fs::path & path, std::size_t pixelBytes)
{
  TextHeader header(path);
  const std::size_t stored = header.Get("CompressedData") == "true"
                               ? std::strtoull(header.Get("CompressedDataSize").c_str(), nullptr, 10)
                               : pixelBytes;
  if (header.Get("BinaryData") == "false")
    return false;
  if (header.Get("ElementDataFile") == "local" || header.Get("ElementDataFile").empty())
    return IsShorterThan(path, header.length + stored);
  // The field may also be a list or a pattern of slices.
  const fs::path data = path.parent_path() / header.fields["ElementDataFile"];
  return fs::exists(data) && IsShorterThan(data, stored);
}

bool IsNrrdCutOff(const fs::path & path, std::size_t pixelBytes)
{
  const TextHeader header(path);
  return header.Get("encoding") == "raw" && (header.Get("data file") + header.Get("datafile")).empty() &&
         IsShorterThan(path, header.length + pixelBytes);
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
  for (std::string line; std::getline(file, line) && !line.starts_with("ASCII");)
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

} // namespace lamino
