#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <typeinfo>

#pragma GCC visibility push(default)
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

  static std::optional<PixelType> Find(std::size_t bytes, bool isFloat, bool isSigned);

  /** Types of one size and kind are equal. */
  bool operator==(const PixelType & other) const
  {
    return bytes == other.bytes && isFloat == other.isFloat && isSigned == other.isSigned;
  }

  /** Such as "uint16". */
  std::string GetName() const;

  /** Whether `other` is a float type or holds every value of this one. */
  bool ConvertsTo(const PixelType & other) const;

  const std::type_info * id;
  std::size_t bytes;
  bool isFloat;
  bool isSigned;
};

/** Throws unless `from` converts to `to`. */
void ConvertPixels(const PixelType & from, const void * source, const PixelType & to, void * target, std::size_t count);

} // namespace lamino
#pragma GCC visibility pop
