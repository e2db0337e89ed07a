#include "laminoOptionTable.h"

#include <fmt/format.h>
#include <sstream>

namespace lamino
{

void Append(OptionTable & table, const std::string & group, const OptionTable & more)
{
  for (const Option & option : more)
    table.emplace_back(option).group = option.group.empty() ? group : option.group;
}

void WriteOptions(const OptionTable & table, Record & record, const std::set<std::string> & names)
{
  for (const Option & option : table)
    if (option.binding.record && (names.empty() || names.contains(option.name)))
      option.binding.record(record, option.name.c_str());
}

std::vector<std::string> SplitList(const std::string & text, std::size_t count)
{
  std::vector<std::string> items;
  std::istringstream stream(text);
  for (std::string item; std::getline(stream, item, ',');)
    items.push_back(Trim(item));
  if (count > 0 && items.size() != count)
    Fail(fmt::format("'{}' is not {} between them", text,
                     count == 2 ? "two values with a comma" : "three values with commas"));
  return items;
}

Binding BindPath(std::string & path)
{
  return { Bind(path).parse, [&](Record & record, const char * name) { record.AddPath(name, path); } };
}

} // namespace lamino
