#pragma once

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <charconv>

namespace lamino::app
{

/** One number of an option. `what` completes "'x' is not ...". CLI11's own conversion wraps -1 round to a huge count.
 */
template <typename TNumber>
TNumber ParseNumber(const std::string & option, const std::string & text, const char * what)
{
  const std::string item = CLI::detail::trim_copy(text);
  TNumber number{};
  const auto result = std::from_chars(item.data() + (item[0] == '+' ? 1 : 0), item.data() + item.size(), number);
  if (result.ec != std::errc() || *result.ptr != '\0')
    throw CLI::ValidationError(option, fmt::format("'{}' is not {}", item, what));
  return number;
}

/** Numbers with commas between them. */
template <typename TNumber>
std::vector<TNumber> ParseList(const std::string & option, const std::string & text, const char * what)
{
  std::vector<TNumber> numbers;
  for (const std::string & item : CLI::detail::split(text, ','))
    numbers.push_back(ParseNumber<TNumber>(option, item, what));
  return numbers;
}

template <typename TCount>
CLI::Option * AddCount(CLI::App & command, const std::string & name, TCount & count, const char * help)
{
  const auto take = [name, &count](const std::string & text) {
    count = ParseNumber<std::size_t>(name, text, "a count");
  };
  return command.add_option_function<std::string>(name, take, help)->type_name("N");
}

} // namespace lamino::app
