#include "laminoCalibratedImageIO.h"
#include "laminoComponentTypes.h"
#include "laminoError.h"
#include "laminoFile.h"
#include "laminoParallel.h"
#include "laminoRuns.h"
#include "laminoStridedCopy.h"
#include "laminoTiffStack.h"
#include "laminoTiffWriter.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

class TiffImageIO : public CalibratedImageIO
{
public:
  itkSimpleNewMacro(TiffImageIO);
  itkTypeMacro(TiffImageIO, ImageIOBase);

  void ReadImageInformation() override
  {
    const TiffStack & stack = m_Stack.emplace(GetFileName());
    stack.VerifyComplete();
    const TiffLayout & layout = stack.pages[0].layout;
    for (std::size_t page = 1; page < stack.pages.size(); ++page)
      if (stack.pages[page].layout.Tie() != layout.Tie())
        Fail(fmt::format("its page {} differs from the first in size or type.", page + 1));

    SetSize({ layout.width, layout.height, stack.CountSlices() }, stack.CountSlices() > 1 ? 3 : 2);
    calibration = stack.calibration;
    otherFiles = stack.ListOtherFiles();
    SetNumberOfComponents(layout.channels * stack.channelPages);
    using Kind = itk::IOPixelEnum;
    const std::array kinds{ Kind::VECTOR, Kind::SCALAR, Kind::VECTOR, Kind::RGB, Kind::RGBA };
    SetPixelType(kinds[layout.channels < kinds.size() && stack.channelPages == 1 ? layout.channels : 0]);
    SetComponentType(FindComponent(layout.type));
  }

  void Read(void * pixels) override
  {
    const std::vector<TiffPage> & pages = m_Stack.value().pages;
    const std::size_t channels = m_Stack->channelPages;
    const TiffLayout & layout = pages[0].layout;
    const std::size_t bytes = layout.GetBytes();
    const std::size_t pixelBytes = layout.GetPixelBytes();
    const auto runs =
      FindRuns(pages.size(), [&](std::size_t page) { return pages[page - 1].IsDecodedWith(pages[page]); });
    const auto getSlice = [&](std::size_t page) {
      return static_cast<char *>(pixels) + page / channels * channels * bytes;
    };
    ParallelFor(runs.size(), [&](std::size_t run) {
      const auto [first, count] = runs[run];
      std::vector<char> separate(channels > 1 ? count * bytes : 0);
      std::vector<TiffFile::Target> targets;
      for (std::size_t page = first; page < first + count; ++page)
        targets.push_back({ pages[page].layer, channels > 1 ? &separate[(page - first) * bytes] : getSlice(page) });
      TiffFile::ReadRows(GetFileName(), pages[first], 0, layout.height, targets);
      for (std::size_t page = first; page < first + count && channels > 1; ++page)
        CopyStrided(&separate[(page - first) * bytes], pixelBytes, getSlice(page) + page % channels * pixelBytes,
                    channels * pixelBytes, bytes / pixelBytes, pixelBytes);
    });
  }

  void Write(const void * pixels) override
  {
    const std::size_t channels = m_Stack ? m_Stack->channelPages : 1;
    const TiffLayout layout{ GetSize(0), GetSize(1), GetNumberOfComponents() / channels,
                             ToPixelType(GetComponentType()) };
    const std::uint64_t offset = WriteTiffHeader(
      GetFileName(), { layout, GetSize(2), calibration, {}, channels, m_Stack && m_Stack->isTimeSeries });
    const std::size_t bytes = layout.GetBytes();
    const std::size_t pixelBytes = layout.GetPixelBytes();
    std::vector<char> separate(channels > 1 ? bytes : 0);
    File file(GetFileName(), O_WRONLY);
    for (std::size_t page = 0; page < GetSize(2) * channels; ++page)
    {
      const char * slice = static_cast<const char *>(pixels) + page / channels * channels * bytes;
      if (channels > 1)
        CopyStrided(slice + page % channels * pixelBytes, channels * pixelBytes, separate.data(), pixelBytes,
                    bytes / pixelBytes, pixelBytes);
      file.Write(offset + page * bytes, channels > 1 ? separate.data() : slice, bytes);
    }
    file.Close();
  }

  void ArrangeLike(const itk::ImageIOBase & reader) override
  {
    if (const auto * tiff = dynamic_cast<const TiffImageIO *>(&reader))
      m_Stack = tiff->m_Stack;
  }

private:
  std::optional<TiffStack> m_Stack;
};

} // namespace

itk::ImageIOBase::Pointer MakeTiffImageIO()
{
  return TiffImageIO::New();
}

} // namespace lamino
