#include "laminoPixelType.h"

#include "laminoError.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace lamino
{
namespace
{

template <typename... TTypes, typename TVisitor>
bool VisitAmong(const PixelType & type, const TVisitor & visit)
{
  return ((type == PixelType::Of<TTypes>() && (visit(TTypes{}), true)) || ...);
}

/** Calls `visit` with a value of the type, if there is such a type. */
template <typename TVisitor>
bool Visit(const PixelType & type, const TVisitor & visit)
{
  return VisitAmong<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::uint32_t, std::int32_t, std::uint64_t,
                    std::int64_t, float, double>(type, visit);
}

} // namespace

std::optional<PixelType> PixelType::Find(std::size_t bytes, bool isFloat, bool isSigned)
{
  std::optional<PixelType> found;
  Visit({ nullptr, bytes, isFloat, isSigned }, [&](auto value) { found = Of<decltype(value)>(); });
  return found;
}

std::string PixelType::GetName() const
{
  return fmt::format("{}{}", isFloat ? "float" : (isSigned ? "int" : "uint"), 8 * bytes);
}

bool PixelType::ConvertsTo(const PixelType & other) const
{
  return other.isFloat || *this == other || (!isFloat && bytes < other.bytes && (other.isSigned || !isSigned));
}

void ConvertPixels(const PixelType & from, const void * source, const PixelType & to, void * target, std::size_t count)
{
  if (!from.ConvertsTo(to))
    Fail(fmt::format("Pixels of type {} do not fit in {}.", from.GetName(), to.GetName()));
  Visit(from, [&](auto input) {
    Visit(to, [&](auto output) {
      std::copy_n(static_cast<const decltype(input) *>(source), count, static_cast<decltype(output) *>(target));
    });
  });
}

} // namespace lamino
