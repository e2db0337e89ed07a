// A volume's record is the text that says how it was made. docs/formats.md has its place in each format.
#pragma once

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
    m_Text += key + (" = " + Format(value)) + '\n';
  }

  template <typename T>
  void Add(const char * key, const std::optional<T> & value)
  {
    if (value)
      Add(key, *value);
  }

  void Add(const char * key, const std::string & text);
  void Add(const char * key, const std::vector<std::string> & texts);

  /** As an absolute path, so that the record works from any folder. */
  void AddPath(const char * key, const std::string & path);

  /** What follows are defaults that came from the scan or from other options. They are not replayed. */
  void BeginDerived() { m_Text += "[derived]\n"; }

  const std::string & GetText() const { return m_Text; }

private:
  static std::string Format(bool value) { return value ? "true" : "false"; }
  static std::string Format(std::size_t value) { return std::to_string(value); }
  static std::string Format(double value);

  template <typename T, std::size_t VCount>
  static std::string Format(const std::array<T, VCount> & values)
  {
    std::string text;
    for (const T & value : values)
      text += (text.empty() ? "[" : ", ") + Format(value);
    return text + ']';
  }

  std::string m_Text;
};

/** Degrees without the rounding errors of the way through radians. */
double ToRoundDegrees(double radians);

/** The key of `value` in a map of names. */
template <typename TMap>
std::string FindName(const TMap & names, typename TMap::mapped_type value)
{
  return std::find_if(names.begin(), names.end(), [&](const auto & entry) { return entry.second == value; })->first;
}

/** The HDF5 attribute, and the start of the fields' names in NRRD and MetaImage headers. */
constexpr const char * RecordName = "lamino_config";

/** Stores a record in short fields of plain ASCII, which is all that a MetaImage header keeps. */
void AddRecordFields(const std::string & record, itk::MetaDataDictionary & fields);

/** Throws if the volume has none. */
std::string ReadRecord(const std::string & fileName);

} // namespace lamino
