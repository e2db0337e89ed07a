#include "laminoFrameEdits.h"

#include "laminoParallel.h"

#include <algorithm>
#include <cmath>

namespace lamino
{
namespace
{

class EditedFrames : public FrameReader
{
public:
  using Reading = std::function<void(const Request &)>;

  EditedFrames(const Pointer & stored, Reading read)
    : FrameReader(stored->GetHeader())
    , m_Stored(stored)
    , m_Read(std::move(read))
  {}

  void VerifyStored(const Indices & frames) const override { m_Stored->VerifyStored(frames); }
  void Read(const Request & request) const override { m_Read(request); }

private:
  Pointer m_Stored;
  Reading m_Read;
};

/** `TBits` stands for any type of its size. */
template <typename TBits>
void Mirror(void * frame, const itk::Size<2> & size, Flips flips)
{
  const auto getRow = [&](std::size_t row) { return static_cast<TBits *>(frame) + row * size[0]; };
  for (std::size_t row = 0; flips.rows && row < size[1] / 2; ++row)
    std::swap_ranges(getRow(row), getRow(row + 1), getRow(size[1] - 1 - row));
  for (std::size_t row = 0; flips.columns && row < size[1]; ++row)
    std::reverse(getRow(row), getRow(row + 1));
}

} // namespace

FrameReader::Pointer OpenMirroredFrames(const FrameReader::Pointer & stored, Flips flips)
{
  if (!stored || !(flips.columns || flips.rows))
    return stored;
  return std::make_shared<EditedFrames>(stored, [=](FrameReader::Request request) {
    for (const unsigned int axis : { 0, 1 })
      if (axis == 0 ? flips.columns : flips.rows)
        request.window.SetIndex(axis, static_cast<long>(stored->GetHeader().size[axis]) - 1 -
                                        request.window.GetUpperIndex()[axis]);
    stored->Read(request);
    const std::size_t bytes = request.type.bytes;
    const auto mirror = bytes <= 2 ? (bytes == 1 ? Mirror<std::uint8_t> : Mirror<std::uint16_t>)
                                   : (bytes == 4 ? Mirror<std::uint32_t> : Mirror<std::uint64_t>);
    ParallelFor(request.frames.size(),
                [&](std::size_t slot) { mirror(request.GetTarget(slot), request.window.GetSize(), flips); });
  });
}

FrameReader::Pointer OpenMaskedFrames(const FrameReader::Pointer & stored, const FrameReader::Pointer & mask)
{
  return std::make_shared<EditedFrames>(stored, [=](const FrameReader::Request & request) {
    stored->Read(request);
    if (!(request.type == PixelType::Of<float>()))
      return;
    std::vector<double> marks(request.window.GetNumberOfPixels());
    mask->Read({ { 0 }, request.window, PixelType::Of<double>(), marks.data() });
    // The upper sixteen bits are remarks on sound pixels.
    for (std::size_t pixel = 0; pixel < marks.size(); ++pixel)
      if (marks[pixel] != 0 && std::fmod(marks[pixel], 1U << 16U) != 0)
        for (std::size_t slot = 0; slot < request.frames.size(); ++slot)
          static_cast<float *>(request.pixels)[slot * marks.size() + pixel] = NAN;
  });
}

} // namespace lamino
