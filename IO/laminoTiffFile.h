#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>

struct tiff;

namespace lamino
{

/** The shape of a page. Its channels are interleaved in memory. */
struct TiffLayout
{
  std::size_t width;
  std::size_t height;
  std::size_t channels;
  std::size_t sampleBytes;
  bool isFloat;
  bool isSigned;

  std::size_t GetBytes() const { return width * height * channels * sampleBytes; }
};

/** Where a stack's pixels lie: in the resolution tags, and in ImageJ's keys for what TIFF has no tags for. */
struct TiffCalibration
{
  std::array<double, 3> spacing{ 1, 1, 1 };
  std::array<double, 3> origin{ 0, 0, 0 };
  /** "mm" for a file in centimetres or inches, and else ImageJ's name. */
  std::string unit = "pixel";
};

/** A TIFF file, page by page. Failures throw with the bare cause, and libtiff prints nothing. */
class TiffFile
{
public:
  /** For reading, at the first page. */
  explicit TiffFile(const std::filesystem::path & path);

  /** For writing. It is a BigTIFF if the pages need that. */
  TiffFile(const std::filesystem::path & path, const TiffLayout & layout, std::size_t pages);

  /** Of the current page. Throws for pixels that are not plain grey values or RGB. */
  TiffLayout GetLayout() const;
  TiffCalibration GetCalibration() const;

  /** The value of a key in ImageJ's description, or empty. */
  std::string GetImageJKey(const std::string & key) const;

  void ReadPage(void * pixels) const;

  /** False at the last page. */
  bool GoToNextPage();

  void WritePage(const TiffLayout & layout, const TiffCalibration & calibration, const void * pixels);

private:
  void Open(const std::filesystem::path & path, const char * mode);
  void Check(bool succeeded) const;

  /** libtiff keeps its address. */
  std::unique_ptr<std::string> m_Error = std::make_unique<std::string>();
  std::shared_ptr<tiff> m_File;
  bool m_HasPages = false;
};

} // namespace lamino
