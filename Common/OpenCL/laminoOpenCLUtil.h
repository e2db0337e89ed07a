#pragma once

#include <array>
#include <cstddef>
#include <sstream>
#include <string>
#include <typeinfo>

#pragma GCC visibility push(default)
namespace lamino
{

/** Work-items along x, y and z. Unused axes are 1. */
using WorkShape = std::array<std::size_t, 3>;

/** The default work-group size along each axis: 256 in 1D, 16 in 2D and 4 in 3D. Other dimensions throw. */
int OpenCLGetLocalBlockSize(unsigned int dimension);

/** OpenCLGetLocalBlockSize() on each of the first `dimension` axes. */
WorkShape GetDefaultWorkGroupShape(unsigned int dimension);

/** Halves the longest axis of `shape` until it has at most `maxItems` work-items and no axis exceeds `maxShape`. */
WorkShape ReduceWorkGroupShape(WorkShape shape, std::size_t maxItems, const WorkShape & maxShape);

/** The OpenCL C scalar type with the size and signedness of a C++ type. Other types throw. */
std::string GetTypename(const std::type_info & type);

/** Appends GetTypename() and a line break, which ends a `#define`. */
void GetTypenameInString(const std::type_info & type, std::ostringstream & stream);

/** The line that enables double in a kernel. */
std::string Get64BitPragma();

} // namespace lamino
#pragma GCC visibility pop
