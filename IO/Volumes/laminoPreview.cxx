#include "laminoPreview.h"

#include "laminoError.h"
#include "laminoFileNames.h"
#include "laminoStatistics.h"

#include <fmt/core.h>
#include <itkImageFileWriter.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace lamino
{
namespace
{

constexpr std::string_view Letters = "0123456789-.+eduv";

/** Five rows of three dots for each letter, a row to an octal digit. */
constexpr std::array<unsigned int, Letters.size()> Glyphs{ 075557, 026227, 071747, 071717, 055711, 074717,
                                                           074757, 071111, 075757, 075717, 000700, 000002,
                                                           002720, 007647, 011757, 005557, 005552 };

/** A few voxels must not flatten the grey scale. */
std::pair<float, float> ChooseWindow(std::vector<float> values)
{
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  if (values.empty())
    return { 0, 1 };
  const float low = FindQuantile(values, 0.001);
  const float high = FindQuantile(std::move(values), 0.999);
  return { low, high > low ? high : low + 1 };
}

std::string VerifyPng(const std::string & fileName)
{
  if (GetExtension(fileName) != ".png")
    Fail(fmt::format("The preview '{}' must end in .png.", fileName));
  return fileName;
}

} // namespace

Preview::Preview(const std::string & fileName, bool overwrite, const itk::Size<2> & size, Drawing draw)
  : m_Size(size)
  , m_Output(VerifyPng(fileName), overwrite, static_cast<double>(m_Size[0] * m_Size[1]))
  , m_Draw(std::move(draw))
{
  constexpr std::size_t maxPixels = 1U << 28U;
  if (m_Size[0] * m_Size[1] > maxPixels)
    Fail(fmt::format("The preview would have {} x {} pixels, past the limit of {}.", m_Size[0], m_Size[1], maxPixels));
  m_Values.assign(m_Size[0] * m_Size[1], NAN);
}

void Preview::Print(const std::string & text, std::size_t left, std::size_t top, std::size_t dot)
{
  for (std::size_t place = 0; place < text.size(); ++place)
  {
    const unsigned int glyph = Glyphs.at(Letters.find(text[place]));
    for (std::size_t y = 0; y < 5 * dot; ++y)
      for (std::size_t x = 0; x < 3 * dot; ++x)
        if ((glyph >> (14 - 3 * (y / dot) - x / dot) & 1U) != 0)
          At(left + 4 * place * dot + x, top + y) = -HUGE_VALF;
  }
}

void Preview::Finish() const
{
  using Greys = itk::Image<std::uint8_t, 2>;
  auto picture = Greys::New();
  picture->SetRegions(m_Size);
  picture->Allocate();
  const auto window = ChooseWindow(m_Values);
  std::transform(m_Values.begin(), m_Values.end(), picture->GetBufferPointer(), [&](float value) {
    // fmin makes the NaN of the gaps white.
    return static_cast<std::uint8_t>(
      std::lround(255 * std::fmax(std::fmin((value - window.first) / (window.second - window.first), 1), 0)));
  });
  auto writer = itk::ImageFileWriter<Greys>::New();
  writer->SetInput(picture);
  writer->SetFileName(m_Output.GetPath().string());
  writer->UseCompressionOn();
  writer->Update();
}

std::unique_ptr<Preview> MakeOrthogonalPreview(const std::string & fileName,
                                               bool overwrite,
                                               const itk::Size<3> & volume)
{
  constexpr std::size_t gap = 4;
  const std::size_t width = volume[0];
  const std::size_t height = volume[1];
  const auto draw = [=](Preview & preview, std::size_t z, const float * voxels) {
    std::copy_n(voxels + height / 2 * width, width, &preview.At(0, height + gap + z));
    for (std::size_t y = 0; y < height; ++y)
    {
      preview.At(width + gap + z, y) = voxels[y * width + width / 2];
      if (z == volume[2] / 2)
        std::copy_n(voxels + y * width, width, &preview.At(0, y));
    }
  };
  const itk::Size<2> size{ { width + gap + volume[2], height + gap + volume[2] } };
  return std::make_unique<Preview>(fileName, overwrite, size, draw);
}

} // namespace lamino
