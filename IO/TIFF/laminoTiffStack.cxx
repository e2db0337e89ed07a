#include "laminoTiffStack.h"

#include "laminoError.h"
#include "laminoImageJKeys.h"
#include "laminoTiffCalibration.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace lamino
{
namespace
{

constexpr std::size_t MaxPages = 1U << 20U;

struct Axis
{
  /** 'C' for channels, 'T' for time, and anything else for slices. */
  char name;
  std::size_t size;
};

/** The axes along which a description says that pages follow each other, the fastest first. */
struct Shape
{
  std::size_t CountPages() const
  {
    double count = 1;
    for (const Axis & axis : axes)
      count *= static_cast<double>(axis.size);
    if (count > MaxPages)
      Fail(fmt::format("it describes {} pages, past the limit of {}.", count, MaxPages));
    return static_cast<std::size_t>(count);
  }

  std::vector<Axis> axes;
  /** Whether its first directory stands for all pages. */
  bool isTruncated = false;
};

using Pages = std::vector<TiffPage>;

void AddLayers(TiffPage page, std::size_t count, Pages & pages)
{
  if (pages.size() + count > MaxPages)
    Fail(fmt::format("it has more pages than the limit of {}.", MaxPages));
  for (; page.layer < count; ++page.layer)
    pages.push_back(page);
}

Pages ListPages(const std::vector<TiffDirectory> & directories)
{
  Pages pages;
  for (const TiffDirectory & directory : directories)
    AddLayers(directory.page, directory.page.depth, pages);
  return pages;
}

[[noreturn]] void RefuseCount(std::size_t described, std::size_t found)
{
  Fail(fmt::format("it describes {} pages, but holds {}. It is cut off, or a program has changed it and kept the "
                   "description.",
                   described, found));
}

/** `count` pages that follow the directory's own, which is the first. */
Pages ListTruncated(const TiffDirectory & directory, std::size_t count)
{
  if (count > directory.room)
    RefuseCount(count, directory.room);
  Pages pages;
  AddLayers(directory.page, count, pages);
  return pages;
}

void Append(const Pages & pages, std::vector<PlanePlace> planes, TiffStack & stack)
{
  PlaneSpan span;
  for (const PlanePlace & plane : planes)
    span.Add(plane);
  span.VerifyOneStack();
  const auto tie = [](const PlanePlace & plane) { return std::tie(plane.time, plane.slice, plane.channel); };
  std::ranges::sort(planes, [&](const auto & left, const auto & right) { return tie(left) < tie(right); });
  const auto isSame = [&](const auto & left, const auto & right) { return tie(left) == tie(right); };
  if (planes.size() != span.slices.size() * span.channels.size() * span.times.size() ||
      std::ranges::adjacent_find(planes, isSame) != planes.end() ||
      (!stack.pages.empty() && stack.channelPages != span.channels.size()))
    Fail("its slices do not all have the same channels.");
  stack.channelPages = span.channels.size();
  stack.isTimeSeries = span.times.size() > 1;
  for (const PlanePlace & plane : planes)
    stack.pages.push_back(pages[plane.page]);
}

void Append(const Pages & pages, const Shape & shape, TiffStack & stack)
{
  if (shape.CountPages() != pages.size())
    RefuseCount(shape.CountPages(), pages.size());
  std::vector<PlanePlace> planes;
  for (std::size_t page = 0; page < pages.size(); ++page)
  {
    PlanePlace plane{ page };
    std::size_t rest = page;
    bool hasSlices = false;
    for (const auto & [name, size] : shape.axes)
    {
      // A second axis of slices makes several stacks, as time does.
      const bool isSlice = name != 'C' && name != 'T' && size > 1 && !std::exchange(hasSlices, true);
      std::size_t & index = name == 'C' ? plane.channel : (isSlice ? plane.slice : plane.time);
      index = index * size + rest % size;
      rest /= size;
    }
    planes.push_back(plane);
  }
  Append(pages, planes, stack);
}

void AppendAsSlices(const Pages & pages, TiffStack & stack)
{
  Append(pages, Shape{ { { 'Z', pages.size() } } }, stack);
}

void ArrangeOme(const Pages & pages, const OmeXml & ome, TiffStack & stack)
{
  std::size_t described = 0;
  for (const OmeXml::Image & image : ome.images)
    described += image.planes.size();
  // Programs that add page after page describe only the first.
  if (described == 1 || (described == 0 && pages.size() == 1))
    return AppendAsSlices(pages, stack);
  if (described != pages.size())
    RefuseCount(described, pages.size());
  for (const OmeXml::Image & image : ome.images)
    Append(pages, image.planes, stack);
  if (ome.images.size() > 1 && stack.CountSlices() > ome.images.size())
    Fail(fmt::format("it holds {} OME images, but the limit is one stack. Save each by itself.", ome.images.size()));
}

void ArrangeImageJ(const std::vector<TiffDirectory> & directories, const ImageJKeys & keys, TiffStack & stack)
{
  std::map<char, std::size_t> sizes{ { 'C', keys.GetCount("channels") },
                                     { 'Z', keys.GetCount("slices") },
                                     { 'T', keys.GetCount("frames") } };
  Pages pages = ListPages(directories);
  const std::size_t images = keys.GetCount("images");
  // Bio-Formats counts a page's colours as channels.
  if (sizes['C'] == pages[0].layout.channels && pages.size() == sizes['Z'] * sizes['T'])
    sizes['C'] = 1;
  std::string order = keys.Get("order", "czt");
  if (const std::string usual = "czt"; !std::ranges::is_permutation(order, usual))
    order = usual;
  Shape shape;
  for (const char letter : order)
  {
    const auto name = static_cast<char>(letter - 'a' + 'A');
    shape.axes.push_back({ name, sizes[name] });
  }
  const bool isPlainStack = sizes['C'] == 1 && (sizes['Z'] == 1 || sizes['T'] == 1);
  if (const std::size_t count = std::max(isPlainStack ? images : 1, shape.CountPages()); pages.size() == 1)
    pages = ListTruncated(directories[0], count);
  else if (count > pages.size())
    RefuseCount(count, pages.size());
  if (isPlainStack)
    shape.axes = { { sizes['T'] > 1 ? 'T' : 'Z', pages.size() } };
  Append(pages, shape, stack);
}

/** The array that tifffile says begins in this directory, unless that does not fit its pages. */
std::optional<Shape> ParseTifffileShape(const TiffDirectory & directory)
{
  std::string text = directory.description;
  // Early versions wrote shape=(3, 4, 5).
  if (text.starts_with("shape=("))
    text = "{\"shape\": [" + text.substr(7, text.size() - 8) + "]}";
  if (!text.starts_with('{'))
    return std::nullopt;
  auto json = nlohmann::json::parse(text, nullptr, false);
  if (!json.is_object() || !json["shape"].is_array())
    return std::nullopt;
  const auto & sizes = json["shape"];
  std::string names = json["axes"].is_string() ? json["axes"].get<std::string>() : "";
  if (names.size() != sizes.size())
    names.assign(sizes.size(), 'Q');
  const TiffLayout & layout = directory.page.layout;
  std::size_t inPage = layout.GetBytes() / layout.type.bytes;
  Shape shape{ {}, json["truncated"] == true };
  for (std::size_t axis = sizes.size(); axis-- > 0;)
  {
    const std::size_t size = sizes[axis].is_number_unsigned() ? sizes[axis].get<std::size_t>() : 0;
    const auto name = static_cast<char>(std::toupper(static_cast<unsigned char>(names[axis])));
    if (size == 0 || (inPage > 1 && inPage % size != 0))
      return std::nullopt;
    // Told that ZYXC is grey, tifffile makes pages of XC.
    if (size > 1 && inPage == 1 && (name == 'X' || name == 'Y'))
      Fail(
        fmt::format("its axes are {}, so its pages are not images of Y and X. Save it with those axes last.", names));
    if (inPage > 1)
      inPage /= size;
    else
      shape.axes.push_back({ name == 'S' ? 'C' : name, size });
  }
  return inPage == 1 ? std::optional(shape) : std::nullopt;
}

/** tifffile describes each array that was added to a file. Pages without a description are slices. */
void ArrangeArrays(const std::vector<TiffDirectory> & directories, TiffStack & stack)
{
  for (auto next = directories.begin(); next != directories.end();)
  {
    const TiffDirectory & first = *next++;
    const auto shape = ParseTifffileShape(first);
    Pages pages = ListPages({ first });
    // A page that was taken out of a stack may still have its description.
    const bool isAlone = directories.size() == 1 && pages.size() == 1;
    if (!shape || (isAlone && first.room == 1 && !shape->isTruncated))
    {
      AppendAsSlices(pages, stack);
      continue;
    }
    if (isAlone || (shape->isTruncated && pages.size() == 1))
      pages = ListTruncated(first, shape->CountPages());
    for (; pages.size() < shape->CountPages() && next != directories.end(); ++next)
      AddLayers(next->page, next->page.depth, pages);
    Append(pages, *shape, stack);
  }
}

} // namespace

void PlaneSpan::Add(const PlanePlace & plane)
{
  slices.insert(plane.slice);
  channels.insert(plane.channel);
  times.insert(plane.time);
}

void PlaneSpan::VerifyOneStack() const
{
  if (slices.size() > 1 && times.size() > 1)
    Fail(fmt::format(
      "it holds {} stacks of {} slices, as a time series does, but the limit is one stack. Save each by itself.",
      times.size(), slices.size()));
}

TiffStack::TiffStack(const std::filesystem::path & path)
{
  TiffFile file(path);
  const std::vector<TiffDirectory> directories = file.ListDirectories();
  const std::string & description = directories[0].description;
  if (OmeXml::IsIn(description))
  {
    const Pages stored = ListPages(directories);
    ArrangeOme(stored, ome.emplace(description, path, stored.size()), *this);
  }
  else if (const ImageJKeys keys(description); !keys.IsEmpty())
    ArrangeImageJ(directories, keys, *this);
  else if (const std::size_t planes = directories.size() == 1 ? file.CountMetaMorphPlanes() : 0; planes > 1)
    AppendAsSlices(ListTruncated(directories[0], planes), *this);
  else
    ArrangeArrays(directories, *this);
  calibration = ReadTiffCalibration(directories[0], ome);
}

void TiffStack::VerifyComplete() const
{
  if (!ome || ome->images.size() != 1 || CountSlices() == 1)
    return;
  if (const std::size_t stated = isTimeSeries ? ome->images[0].times : ome->images[0].slices; stated > CountSlices())
    Fail(fmt::format(
      "it holds only {} of the {} slices that its OME-XML describes. The others are in other files, or lost.",
      CountSlices(), stated));
}

} // namespace lamino
