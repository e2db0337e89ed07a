#include "laminoOpenCLUtil.h"

#include "laminoError.h"

#include <boost/mp11/algorithm.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <type_traits>

namespace lamino
{

int OpenCLGetLocalBlockSize(unsigned int dimension)
{
  static constexpr std::array sizes{ 256, 16, 4 };
  if (dimension < 1 || dimension > sizes.size())
    Fail(fmt::format("OpenCL works in 1, 2 or 3 dimensions, not {}.", dimension));
  return sizes[dimension - 1];
}

WorkShape GetDefaultWorkGroupShape(unsigned int dimension)
{
  const int size = OpenCLGetLocalBlockSize(dimension);
  WorkShape shape{ 1, 1, 1 };
  std::fill_n(shape.begin(), dimension, size);
  return shape;
}

WorkShape ReduceWorkGroupShape(WorkShape shape, std::size_t maxItems, const WorkShape & maxShape)
{
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    while (shape[axis] > maxShape[axis])
      shape[axis] /= 2;
  // Among equal axes the last one shrinks, because neighbours along x share memory transactions.
  while (shape[0] * shape[1] * shape[2] > maxItems)
    *std::max_element(shape.rbegin(), shape.rend()) /= 2;
  return shape;
}

std::string GetTypename(const std::type_info & type)
{
  using Integers = boost::mp11::mp_list<char, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                                        unsigned long, long long, unsigned long long>;
  static const std::map<std::size_t, std::string> bySize{ { 1, "char" }, { 2, "short" }, { 4, "int" }, { 8, "long" } };
  if (type == typeid(float) || type == typeid(double))
    return type == typeid(float) ? "float" : "double";
  std::string name;
  boost::mp11::mp_for_each<Integers>([&](auto integer) {
    if (type == typeid(integer))
      name = (std::is_signed_v<decltype(integer)> ? "" : "u") + bySize.at(sizeof(integer));
  });
  if (name.empty())
    Fail(fmt::format("The type '{}' has no OpenCL equivalent. Use an integer of 8 to 64 bits, float or double.",
                     type.name()));
  return name;
}

void GetTypenameInString(const std::type_info & type, std::ostringstream & stream)
{
  stream << GetTypename(type) << '\n';
}

std::string Get64BitPragma()
{
  return "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
}

} // namespace lamino
