#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace lamino
{

/** What a page of a TIFF file shows. */
struct PlanePlace
{
  /** Counted from 0 within its file. */
  std::size_t page;
  std::size_t slice = 0;
  std::size_t channel = 0;
  std::size_t time = 0;
};

/** What an OME-TIFF's XML says of one file, which may be one of a set. Failures throw with the bare cause. */
struct OmeXml
{
  struct Image
  {
    /** Counted among those of all files of the set. */
    std::size_t number;
    std::size_t slices;
    std::size_t times;
    /** Those in this file. */
    std::vector<PlanePlace> planes;
  };

  static bool IsIn(const std::string & description);

  /** `description` is that of the file at `path`, which has so many `pages`. */
  OmeXml(const std::string & description, const std::filesystem::path & path, std::size_t pages);

  /** Those with planes in this file. */
  std::vector<Image> images;
  /** Of the first image. The sizes of a pixel are 0 where it states none. */
  std::array<double, 3> pixelSize{};
  std::array<std::string, 3> units;
  std::string remark;
  /** The other file that the XML came from, if any. */
  std::filesystem::path companion;
};

} // namespace lamino
