#include "laminoComponentTypes.h"

#include "laminoError.h"

#include <map>

namespace lamino
{
namespace
{

const std::map<itk::IOComponentEnum, PixelType> & GetTypes()
{
  using Type = itk::IOComponentEnum;
  static const std::map<Type, PixelType> types{ { Type::UCHAR, PixelType::Of<unsigned char>() },
                                                { Type::CHAR, PixelType::Of<signed char>() },
                                                { Type::USHORT, PixelType::Of<unsigned short>() },
                                                { Type::SHORT, PixelType::Of<short>() },
                                                { Type::UINT, PixelType::Of<unsigned int>() },
                                                { Type::INT, PixelType::Of<int>() },
                                                { Type::ULONG, PixelType::Of<unsigned long>() },
                                                { Type::LONG, PixelType::Of<long>() },
                                                { Type::ULONGLONG, PixelType::Of<unsigned long>() },
                                                { Type::LONGLONG, PixelType::Of<long>() },
                                                { Type::FLOAT, PixelType::Of<float>() },
                                                { Type::DOUBLE, PixelType::Of<double>() } };
  return types;
}

} // namespace

PixelType ToPixelType(itk::IOComponentEnum component)
{
  const auto found = GetTypes().find(component);
  if (found == GetTypes().end())
    Fail("The image's pixel type is not supported.");
  return found->second;
}

itk::IOComponentEnum FindComponent(const PixelType & wanted)
{
  for (const auto & [component, type] : GetTypes())
    if (type == wanted)
      return component;
  return itk::IOComponentEnum::UNKNOWNCOMPONENTTYPE;
}

} // namespace lamino
