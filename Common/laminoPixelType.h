#pragma once

#include <cstddef>
#include <type_traits>
#include <typeinfo>

namespace lamino
{

/** A scalar type, for code that is not a template. */
struct PixelType
{
  template <typename T>
  static PixelType Of()
  {
    static_assert(std::is_arithmetic_v<T>, "Pixels must be scalars");
    return { &typeid(T), sizeof(T), std::is_floating_point_v<T>, std::is_signed_v<T> };
  }

  const std::type_info * id;
  std::size_t bytes;
  bool isFloat;
  bool isSigned;
};

} // namespace lamino
