#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

struct tiff;
struct TIFFOpenOptions;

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
  auto Tie() const { return std::tie(width, height, channels, sampleBytes, isFloat, isSigned); }
};

/** Where a stack's pixels lie: in the resolution tags, and in ImageJ's keys for what TIFF has no tags for. */
struct TiffCalibration
{
  std::array<double, 3> spacing{ 1, 1, 1 };
  std::array<double, 3> origin{ 0, 0, 0 };
  /** "mm" for a file in centimetres or inches, and else ImageJ's name. */
  std::string unit = "pixel";
};

struct TiffPage
{
  TiffLayout layout;
  /** Of its directory. */
  std::uint64_t offset;
};

/** A TIFF file, page by page. Failures throw with the bare cause, and libtiff prints nothing. */
class TiffFile
{
public:
  /** For reading, at the first page. */
  explicit TiffFile(const std::filesystem::path & path);

  /** For writing. It is a BigTIFF if the pages need that. */
  TiffFile(const std::filesystem::path & path, const TiffLayout & layout, std::size_t pages);

  /** Goes through all pages. Throws for one that is cut off, or whose pixels are not plain grey values or RGB. */
  std::vector<TiffPage> ListPages();

  /** These are of the current page. */
  TiffCalibration GetCalibration() const;
  std::string GetSoftware() const;

  /** `pixels` has room for `rows` rows. */
  void ReadRows(const TiffPage & page, std::size_t firstRow, std::size_t rows, void * pixels);

  /** For the next page that is written. */
  void SetSoftware(const std::string & text);

  /** Gives the offset of the pixels. For null it leaves a hole there. */
  std::uint64_t WritePage(const TiffLayout & layout, const TiffCalibration & calibration, const void * pixels);

private:
  void Open(const std::function<tiff *(TIFFOpenOptions *)> & open);
  void Check(bool succeeded) const;
  TiffLayout GetLayout() const;
  void VerifyWhole(const TiffLayout & layout, std::uint64_t fileBytes) const;

  /** The value of a key in ImageJ's description, or empty. */
  std::string GetImageJKey(const std::string & key) const;

  /** libtiff keeps its address. */
  std::unique_ptr<std::string> m_Error = std::make_unique<std::string>();
  /** A written file, beneath libtiff. */
  std::shared_ptr<std::FILE> m_Stream;
  std::shared_ptr<tiff> m_File;
  bool m_HasPages = false;
};

} // namespace lamino
