#include "laminoHDF5StackSource.h"

#include "laminoError.h"

#include <fmt/format.h>

namespace lamino
{

itk::Size<3> GetStackSize(const HDF5Object & dataset)
{
  constexpr std::uint64_t maxSide = 1U << 16U;
  constexpr std::uint64_t maxFrames = 1U << 20U;
  const auto shape = dataset.GetShape();
  const std::string found = fmt::format("{} has the shape ({})", dataset.GetDescription(), fmt::join(shape, ", "));
  if (shape.size() != 2 && shape.size() != 3)
    Fail(found + ", but (frames, rows, columns) is needed.");
  const itk::Size<3> size{ { shape.back(), shape[shape.size() - 2], shape.size() == 3 ? shape[0] : 1 } };
  if (size[0] > maxSide || size[1] > maxSide || size[2] > maxFrames)
    Fail(fmt::format("{}, past the limit of {} frames of {} pixels per side.", found, maxFrames, maxSide));
  return size;
}

void ReadStackRegion(const HDF5Object & dataset,
                     const itk::ImageRegion<3> & region,
                     const std::type_info & type,
                     void * pixels)
{
  HDF5Object::Index start;
  HDF5Object::Index count;
  for (auto axis = static_cast<unsigned int>(dataset.GetShape().size()); axis-- > 0;)
  {
    start.push_back(region.GetIndex(axis));
    count.push_back(region.GetSize(axis));
  }
  dataset.Read(type, start, count, pixels);
}

} // namespace lamino
