#pragma once

#include "laminoCalibration.h"
#include "laminoOmeXml.h"
#include "laminoTiffFile.h"

#include <set>

namespace lamino
{

/** The slices, channels and times that some planes belong to. */
struct PlaneSpan
{
  void Add(const PlanePlace & plane);

  /** Throws if they are more than one stack, which may run along z or in time. */
  void VerifyOneStack() const;

  std::set<std::size_t> slices;
  std::set<std::size_t> channels;
  std::set<std::size_t> times;
};

/** A TIFF file's pages as one stack, in the order that OME, ImageJ or tifffile describe. */
struct TiffStack
{
  /** Throws with the bare cause. */
  explicit TiffStack(const std::filesystem::path & path);

  std::size_t CountSlices() const { return pages.size() / channelPages; }

  /** The file that holds its OME-XML, if that is another. */
  std::vector<std::filesystem::path> ListOtherFiles() const
  {
    return ome && !ome->companion.empty() ? std::vector{ ome->companion } : std::vector<std::filesystem::path>();
  }

  /** Throws if this file holds only some of a stack's slices, and more than one. */
  void VerifyComplete() const;

  /** Slice by slice, with the channels of each together. */
  std::vector<TiffPage> pages;
  /** The pages per slice. */
  std::size_t channelPages = 1;
  bool isTimeSeries = false;
  Calibration calibration;
  /** It places the planes within a set of files. */
  std::optional<OmeXml> ome;
};

} // namespace lamino
