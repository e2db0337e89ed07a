#pragma once

#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoRecord.h"
#include "laminoText.h"

#include <charconv>
#include <functional>
#include <map>
#include <set>

namespace lamino
{

/** How an option's text becomes a value, and how that value is recorded. It refers to the value, which outlives it. */
struct Binding
{
  /** Throws with the bare cause. */
  std::function<void(const std::string &)> parse;
  /** Empty for an option that does not shape the result. */
  std::function<void(Record &, const char * name)> record = {};
};

/** An option of a job, as the command, configuration files, records and the reference page know it. */
struct Option
{
  enum class Need
  {
    Optional,
    Required,
    /** It is required, and the command takes it without its name. */
    Positional
  };

  std::string name;
  /** Such as "MM". It is empty for a flag, whose text is "true", and in brackets for a value that may be left out.
   * One like "PATH..." is for several values, which are parsed one by one. */
  std::string value;
  std::string help;
  /** In words. */
  std::string byDefault;
  Binding binding;
  Need need = Need::Optional;
  std::string group = {};
};

using OptionTable = std::vector<Option>;

/** Appends options, under the heading `group` unless they have one. */
void Append(OptionTable & table, const std::string & group, const OptionTable & more);

/** Adds the value of each option, or of just those in `names`. */
void WriteOptions(const OptionTable & table, Record & record, const std::set<std::string> & names = {});

/** The parts between commas, without their blanks. With a `count`, there must be so many. */
std::vector<std::string> SplitList(const std::string & text, std::size_t count = 0);

/** `what` completes "'x' is not ...". */
template <typename TNumber>
TNumber ParseNumber(const std::string & text, const char * what = std::is_integral_v<TNumber> ? "a count" : "a number")
{
  const std::string item = Trim(text);
  TNumber number{};
  const auto result = std::from_chars(item.data() + (item[0] == '+' ? 1 : 0), item.data() + item.size(), number);
  if (result.ec != std::errc() || *result.ptr != '\0')
    Fail("'" + item + "' is not " + what);
  return number;
}

inline void ParseInto(const std::string & text, std::string & value)
{
  value = text;
}

inline void ParseInto(const std::string & text, bool & value)
{
  value = text == "true";
}

template <typename TNumber>
  requires std::is_arithmetic_v<TNumber>
void ParseInto(const std::string & text, TNumber & value)
{
  value = ParseNumber<TNumber>(text);
}

template <typename TNumber, std::size_t VCount>
void ParseInto(const std::string & text, std::array<TNumber, VCount> & values)
{
  const auto items = SplitList(text, VCount);
  for (std::size_t index = 0; index < VCount; ++index)
    values[index] = ParseNumber<TNumber>(items[index], std::is_integral_v<TNumber> ? "an index" : "a number");
}

template <typename T>
void ParseInto(const std::string & text, std::optional<T> & value)
{
  ParseInto(text, value.emplace());
}

/** A text, a flag, a number or an array of numbers, or an optional one. */
template <typename T>
Binding Bind(T & value)
{
  return { [&](const std::string & text) { ParseInto(text, value); },
           [&](Record & record, const char * name) { record.Add(name, value); } };
}

Binding BindPath(std::string & path);

/** People give degrees. */
template <typename T>
Binding BindAngle(T & radians)
{
  return { [&](const std::string & text) { radians = Radians(ParseNumber<double>(text)); },
           [&](Record & record, const char * name) {
             if (const std::optional<double> angle = radians)
               record.Add(name, ToRoundDegrees(*angle));
           } };
}

template <std::size_t VCount>
Binding BindAngles(std::array<double, VCount> & radians)
{
  return { [&](const std::string & text) {
            ParseInto(text, radians);
            std::ranges::transform(radians, radians.begin(), Radians);
          },
           [&](Record & record, const char * name) {
             auto degrees = radians;
             std::ranges::transform(radians, degrees.begin(), ToRoundDegrees);
             record.Add(name, degrees);
           } };
}

/** The value that `names` has for `text`. */
template <typename TValue>
TValue ParseName(const std::string & text, const std::map<std::string, TValue> & names)
{
  if (const auto found = names.find(text); found != names.end())
    return found->second;
  std::string known;
  for (const auto & entry : names)
    known.append(known.empty() ? "" : ", ").append(entry.first);
  Fail("'" + text + "' is not one of " + known);
}

/** `names` outlive it. */
template <typename T, typename TValue>
Binding BindName(T & value, const std::map<std::string, TValue> & names)
{
  return { [&](const std::string & text) { value = ParseName(text, names); },
           [&](Record & record, const char * name) {
             if (const std::optional<TValue> known = value)
               record.Add(name, FindName(names, *known));
           } };
}

inline Binding RecordIf(bool shapesResult, const Binding & binding)
{
  return shapesResult ? binding : Binding{ binding.parse };
}

} // namespace lamino
