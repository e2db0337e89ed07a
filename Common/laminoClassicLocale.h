#pragma once

#include <locale>
#include <mutex>
#include <string>

namespace lamino
{

/** Gives the process the C locale while it lives, for libraries that would write 0,5 or 1.024 for 0.5 and 1024. */
class ClassicLocale
{
public:
  ClassicLocale();
  ClassicLocale(const ClassicLocale &) = delete;
  ClassicLocale & operator=(const ClassicLocale &) = delete;
  ~ClassicLocale();

private:
  std::unique_lock<std::recursive_mutex> m_Lock;
  std::string m_OfC;
  std::locale m_OfStreams;
};

} // namespace lamino
