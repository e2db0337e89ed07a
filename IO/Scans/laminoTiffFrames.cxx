#include "laminoAttempt.h"
#include "laminoFileSeries.h"
#include "laminoParallel.h"
#include "laminoRuns.h"
#include "laminoScanContents.h"
#include "laminoTiffStack.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

struct Page
{
  TiffPage page;
  std::size_t file;
  /** Counted from 1 within its file, or 0 if it is the only one. */
  std::size_t number;
};

class TiffFrames : public FrameReader
{
public:
  TiffFrames(Header header, std::vector<Page> pages)
    : FrameReader(std::move(header))
    , m_Pages(std::move(pages))
  {}

  void Read(const Request & request) const override
  {
    const auto getPage = [&](std::size_t slot) -> const Page & { return m_Pages[request.frames[slot]]; };
    const auto runs = FindRuns(request.frames.size(), [&](std::size_t slot) {
      return getPage(slot - 1).file == getPage(slot).file && getPage(slot - 1).page.IsDecodedWith(getPage(slot).page);
    });
    ParallelFor(runs.size(), [&](std::size_t run) { ReadRun(request, runs[run].first, runs[run].second); });
  }

private:
  void ReadRun(const Request & request, std::size_t first, std::size_t count) const
  {
    const Header & header = GetHeader();
    const Page & page = m_Pages[request.frames[first]];
    const auto & path = header.files[page.file];
    const auto & window = request.window;
    const auto read = [&](const std::vector<TiffFile::Target> & targets) {
      Attempt("read", path,
              [&] { TiffFile::ReadRows(path, page.page, window.GetIndex(1), window.GetSize(1), targets); });
    };
    if (count == 1)
      return ReadWholeRows(request, first, [&](void * rows) { read({ { page.page.layer, rows } }); });
    const itk::ImageRegion<2> rows({ { 0, window.GetIndex(1) } }, { { header.size[0], window.GetSize(1) } });
    const std::size_t bytes = rows.GetNumberOfPixels() * header.type.bytes;
    std::vector<char> block(count * bytes);
    std::vector<TiffFile::Target> targets;
    targets.reserve(count);
    for (std::size_t index = 0; index < count; ++index)
      targets.push_back({ m_Pages[request.frames[first + index]].page.layer, &block[index * bytes] });
    read(targets);
    for (std::size_t index = 0; index < count; ++index)
      request.Deliver(first + index, rows, header.type, &block[index * bytes]);
  }

  std::vector<Page> m_Pages;
};

std::string Describe(const TiffLayout & layout)
{
  return fmt::format("{} x {} pixels of {}{}", layout.width, layout.height, layout.type.GetName(),
                     layout.channels > 1 ? " in colour" : "");
}

/** The layout that more than half of the pages have, if there is one. */
TiffLayout FindUsualLayout(std::vector<Page> pages)
{
  const auto middle = pages.begin() + static_cast<std::ptrdiff_t>(pages.size() / 2);
  std::nth_element(pages.begin(), middle, pages.end(), [](const Page & left, const Page & right) {
    return left.page.layout.Tie() < right.page.layout.Tie();
  });
  return middle->page.layout;
}

/** OME may spread the channels and times of an image over many files. */
void VerifyOneStack(const std::vector<std::optional<TiffStack>> & stacks)
{
  PlaneSpan span;
  std::set<std::size_t> images;
  std::size_t channels = 1;
  for (const auto & stack : stacks)
  {
    channels = std::max(channels, stack->channelPages);
    if (!stack->ome || stack->ome->images.empty())
      continue;
    const OmeXml::Image & image = stack->ome->images[0];
    for (const PlanePlace & plane : image.planes)
      span.Add(plane);
    if (image.slices * image.times > 1)
      images.insert(image.number);
  }
  if (channels = std::max(channels, span.channels.size()); channels > 1)
    Fail(fmt::format(
      "its description says that it has {} channels, but the limit is one value per pixel. Save one channel, "
      "or name the axis Z if they are not channels.",
      channels));
  span.VerifyOneStack();
  if (images.size() > 1)
    Fail(fmt::format("it holds {} OME images, but the limit is one stack. Choose one with a quoted pattern.",
                     images.size()));
  if (stacks.size() == 1)
    stacks[0]->VerifyComplete();
}

} // namespace

ScanContents OpenTiffScan(const std::string & path, bool isSeries)
{
  const FileSeries series = isSeries ? FileSeries::Find(path) : FileSeries{ { path }, {}, {} };
  const auto & files = series.files;
  std::vector<std::optional<TiffStack>> stacks(files.size());
  ParallelFor(files.size(),
              [&](std::size_t file) { Attempt("read", files[file], [&] { stacks[file].emplace(files[file]); }); });
  Attempt("read", path, [&] { VerifyOneStack(stacks); });
  std::vector<Page> pages;
  std::set<std::filesystem::path> otherFiles;
  std::size_t tileDepth = 1;
  for (std::size_t file = 0; file < files.size(); ++file)
  {
    const std::vector<TiffPage> & own = stacks[file]->pages;
    for (std::size_t page = 0; page < own.size(); ++page)
      pages.push_back({ own[page], file, own.size() > 1 ? page + 1 : 0 });
    tileDepth = std::max(tileDepth, own[0].tileDepth);
    for (const auto & other : stacks[file]->ListOtherFiles())
      otherFiles.insert(other);
  }

  const TiffLayout usual = FindUsualLayout(pages);
  for (const auto & [page, file, number] : pages)
    if (page.layout.Tie() != usual.Tie())
      Fail(fmt::format("{}'{}' has {}, but the other frames have {}.",
                       number > 0 ? fmt::format("Page {} of ", number) : "", files[file].string(),
                       Describe(page.layout), Describe(usual)));
  if (usual.channels > 1)
    Fail(fmt::format("'{}' has {}, but a scan has one value per pixel.", path, Describe(usual)));
  FrameReader::Header header{ "'" + path + "'", { { usual.width, usual.height, pages.size() } }, usual.type, files };
  header.files.insert(header.files.end(), otherFiles.begin(), otherFiles.end());
  header.chunkFrames = tileDepth;
  header.chunkBytes = tileDepth * usual.GetBytes();
  ScanContents contents;
  contents.format = "TIFF";
  contents.views = Frames::All(std::make_shared<TiffFrames>(header, pages));
  contents.gap = series.gap;
  if (!series.lateStart.empty())
    contents.notes.push_back(series.lateStart);
  return contents;
}

} // namespace lamino
