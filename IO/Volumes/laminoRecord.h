// A volume's record is the text that says how it was made. docs/formats.md has its place in each format.
#pragma once

#include <fmt/format.h>
#include <itkMetaDataDictionary.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

namespace lamino
{

/** Writes a record: TOML with the library's version and a line per option. */
class Record
{
public:
  Record();

  /** Empty texts and optionals are left out. */
  template <typename T>
  void Add(const char * key, const T & value)
  {
    static_assert(std::is_arithmetic_v<T>, "A text needs quotes, so pass it as a std::string");
    m_Text += fmt::format("{} = {}\n", key, value);
  }

  template <typename T, std::size_t VCount>
  void Add(const char * key, const std::array<T, VCount> & values)
  {
    m_Text += fmt::format("{} = [{}]\n", key, fmt::join(values, ", "));
  }

  template <typename T>
  void Add(const char * key, const std::optional<T> & value)
  {
    if (value)
      Add(key, *value);
  }

  void Add(const char * key, const std::string & text);
  void Add(const char * key, const std::vector<std::string> & texts);
  void Add(const char * key, const std::vector<std::array<double, 2>> & pairs);

  /** As an absolute path, so that the record works from any folder. */
  void AddPath(const char * key, const std::string & path);

  /** What follows are defaults that came from the scan or from other options. They are not replayed. */
  void BeginDerived() { m_Text += "[derived]\n"; }

  const std::string & GetText() const { return m_Text; }

private:
  std::string m_Text;
};

/** Degrees without the rounding errors of the way through radians. */
double ToRoundDegrees(double radians);

/** The key of `value` in a map of names. */
template <typename TMap>
std::string FindName(const TMap & names, typename TMap::mapped_type value)
{
  return std::ranges::find_if(names, [&](const auto & entry) { return entry.second == value; })->first;
}

/** The HDF5 attribute, and the start of the fields' names in NRRD and MetaImage headers. */
constexpr const char * RecordName = "lamino_config";

/** Stores a record in short fields of plain ASCII, which is all that a MetaImage header keeps. */
void AddRecordFields(const std::string & record, itk::MetaDataDictionary & fields);

/** Throws if the volume has none. */
std::string ReadRecord(const std::string & fileName);

} // namespace lamino
