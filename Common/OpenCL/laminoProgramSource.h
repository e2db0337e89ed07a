#pragma once

#include <string>
#include <type_traits>
#include <typeinfo>

#pragma GCC visibility push(default)
namespace lamino
{

/** OpenCL C text and the build-time constants that specialise it. */
class ProgramSource
{
public:
  /** One of the library's `.cl` files: the embedded copy, or the one in `$LAMINO_KERNEL_PATH` when that is set. */
  static ProgramSource Library(const std::string & fileName);

  /** The caller's own text. `name` appears in compiler messages. It may `#include` the library's files. */
  static ProgramSource Text(const std::string & name, const std::string & text);

  /** Text() from a file. */
  static ProgramSource File(const std::string & path);

  template <typename TInteger>
  ProgramSource & Define(const std::string & name, TInteger value)
  {
    static_assert(std::is_integral_v<TInteger>, "Use DefineFloat");
    return DefineText(name, "(" + std::to_string(value) + ")");
  }

  /** Defines LANES, the vector width that Vector.cl works with. */
  ProgramSource & DefineLanes(std::size_t lanes) { return DefineText("LANES", std::to_string(lanes)); }

  /** Defines the float nearest to `value`, written exactly. */
  ProgramSource & DefineFloat(const std::string & name, double value);

  /** Defines `name` as the OpenCL name of a C++ type. Only double brings in the 64-bit pragma. */
  ProgramSource & DefineType(const std::string & name, const std::type_info & type);

  /** Defines `name` as a piece of code. */
  ProgramSource & DefineText(const std::string & name, const std::string & code);

  /** Asks for at most this many registers per work-item, on compilers that take such a limit. */
  ProgramSource & LimitRegisters(std::size_t count);

  const std::string & GetName() const { return m_Name; }
  bool NeedsFp64() const { return m_NeedsFp64; }
  std::size_t GetMaxRegisters() const { return m_MaxRegisters; }

  /** Tells this specialisation from others without reading any file. */
  std::string GetKey() const;

  /** The whole text for the compiler, with the defines first and the includes resolved. */
  std::string Assemble() const;

private:
  ProgramSource() = default;

  std::string m_Name;
  std::string m_Text;
  std::string m_Defines;
  std::size_t m_MaxRegisters = 0;
  bool m_NeedsFp64 = false;
};

} // namespace lamino
#pragma GCC visibility pop
