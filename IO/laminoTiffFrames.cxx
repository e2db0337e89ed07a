#include "laminoTiffFrames.h"

#include "laminoAttempt.h"
#include "laminoParallel.h"
#include "laminoTiffFile.h"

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
    const Header & header = GetHeader();
    ParallelFor(request.frames.size(), [&](std::size_t slot) {
      const Page & page = m_Pages[request.frames[slot]];
      const auto & path = header.files[page.file];
      ReadWholeRows(request, slot, [&](void * rows) {
        Attempt("read", path, [&] {
          TiffFile(path).ReadRows(page.page, request.window.GetIndex(1), request.window.GetSize(1), rows);
        });
      });
    });
  }

private:
  std::vector<Page> m_Pages;
};

PixelType GetType(const TiffLayout & layout)
{
  return *PixelType::Find(layout.sampleBytes, layout.isFloat, layout.isSigned);
}

std::string Describe(const TiffLayout & layout)
{
  return fmt::format("{} x {} pixels of {}{}", layout.width, layout.height, GetType(layout).GetName(),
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

} // namespace

FrameReader::Pointer OpenTiffFrames(const std::vector<std::filesystem::path> & files, const std::string & name)
{
  std::vector<std::vector<TiffPage>> perFile(files.size());
  ParallelFor(files.size(), [&](std::size_t file) {
    perFile[file] = Attempt("read", files[file], [&] { return TiffFile(files[file]).ListPages(); });
  });
  std::vector<Page> pages;
  for (std::size_t file = 0; file < files.size(); ++file)
    for (std::size_t page = 0; page < perFile[file].size(); ++page)
      pages.push_back({ perFile[file][page], file, perFile[file].size() > 1 ? page + 1 : 0 });

  const TiffLayout usual = FindUsualLayout(pages);
  for (const auto & [page, file, number] : pages)
    if (page.layout.Tie() != usual.Tie())
      Fail(fmt::format("{}'{}' has {}, but the other frames have {}.",
                       number > 0 ? fmt::format("Page {} of ", number) : "", files[file].string(),
                       Describe(page.layout), Describe(usual)));
  if (usual.channels > 1)
    Fail(fmt::format("'{}' has {}, but a scan has one value per pixel.", name, Describe(usual)));
  return std::make_shared<TiffFrames>(
    FrameReader::Header{ "'" + name + "'", { { usual.width, usual.height, pages.size() } }, GetType(usual), files },
    pages);
}

} // namespace lamino
