#include "laminoPreview.h"

#include "laminoError.h"

#include <fmt/core.h>
#include <itkImageFileWriter.h>

#include <algorithm>
#include <cmath>

namespace lamino
{
namespace
{

constexpr std::size_t Gap = 4;

/** The grey scale leaves out the extreme thousandths, so that a few voxels cannot flatten it. */
std::pair<float, float> ChooseWindow(std::vector<float> values)
{
  values.erase(std::remove_if(values.begin(), values.end(), [](float value) { return !std::isfinite(value); }),
               values.end());
  if (values.empty())
    return { 0, 1 };
  const auto rank = [&](std::size_t index) {
    std::nth_element(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(index), values.end());
    return values[index];
  };
  const float low = rank(values.size() / 1000);
  const float high = rank(values.size() - 1 - values.size() / 1000);
  return { low, high > low ? high : low + 1 };
}

const std::string & VerifyPng(const std::string & fileName)
{
  if (GetExtension(fileName) != ".png")
    Fail(fmt::format("The preview '{}' must end in .png.", fileName));
  return fileName;
}

} // namespace

Preview::Preview(const std::string & fileName, bool overwrite, const itk::Size<3> & volume)
  : m_Volume(volume)
  , m_Size{ { volume[0] + Gap + volume[2], volume[1] + Gap + volume[2] } }
  , m_Output(VerifyPng(fileName), overwrite, static_cast<double>(m_Size[0] * m_Size[1]))
{
  constexpr std::size_t maxPixels = 1U << 28U;
  if (m_Size[0] * m_Size[1] > maxPixels)
    Fail(fmt::format("The preview would have {} x {} pixels, past the limit of {}.", m_Size[0], m_Size[1], maxPixels));
  m_Values.assign(m_Size[0] * m_Size[1], NAN);
}

void Preview::AddSlices(std::size_t first, std::size_t count, const float * voxels)
{
  const std::size_t width = m_Volume[0];
  const std::size_t height = m_Volume[1];
  for (std::size_t z = first; z < first + count; ++z, voxels += width * height)
  {
    std::copy_n(voxels + height / 2 * width, width, &m_Values[(height + Gap + z) * m_Size[0]]);
    for (std::size_t y = 0; y < height; ++y)
    {
      m_Values[y * m_Size[0] + width + Gap + z] = voxels[y * width + width / 2];
      if (z == m_Volume[2] / 2)
        std::copy_n(voxels + y * width, width, &m_Values[y * m_Size[0]]);
    }
  }
}

void Preview::Finish() const
{
  using Picture = itk::Image<std::uint8_t, 2>;
  auto picture = Picture::New();
  picture->SetRegions(m_Size);
  picture->Allocate();
  const auto window = ChooseWindow(m_Values);
  std::transform(m_Values.begin(), m_Values.end(), picture->GetBufferPointer(), [&](float value) {
    // fmin makes the NaN of the gaps white.
    return static_cast<std::uint8_t>(
      std::lround(255 * std::fmax(std::fmin((value - window.first) / (window.second - window.first), 1), 0)));
  });
  auto writer = itk::ImageFileWriter<Picture>::New();
  writer->SetInput(picture);
  writer->SetFileName(m_Output.GetPath().string());
  writer->UseCompressionOn();
  writer->Update();
}

} // namespace lamino
