#include "laminoPreview.h"

#include <algorithm>

namespace lamino
{
namespace
{

constexpr std::size_t Gap = 4;

class OrthogonalPreview : public Preview
{
public:
  OrthogonalPreview(const std::string & fileName, bool overwrite, const itk::Size<3> & volume)
    : Preview(fileName, overwrite, { { volume[0] + Gap + volume[2], volume[1] + Gap + volume[2] } })
    , m_Volume(volume)
  {}

  void AddSlice(std::size_t z, const float * voxels) override
  {
    const std::size_t width = m_Volume[0];
    const std::size_t height = m_Volume[1];
    std::copy_n(voxels + height / 2 * width, width, &At(0, height + Gap + z));
    for (std::size_t y = 0; y < height; ++y)
    {
      At(width + Gap + z, y) = voxels[y * width + width / 2];
      if (z == m_Volume[2] / 2)
        std::copy_n(voxels + y * width, width, &At(0, y));
    }
  }

private:
  itk::Size<3> m_Volume;
};

} // namespace

std::unique_ptr<Preview> MakeOrthogonalPreview(const std::string & fileName,
                                               bool overwrite,
                                               const itk::Size<3> & volume)
{
  return std::make_unique<OrthogonalPreview>(fileName, overwrite, volume);
}

} // namespace lamino
