#pragma once

#include <clocale>

namespace lamino
{

/** Gives this thread the C locale while it lives, for libraries that would write 0,5 or 1.024 for 0.5 and 1024. Other
 * threads read and write their numbers as before. */
class ClassicLocale
{
public:
  ClassicLocale();
  ClassicLocale(const ClassicLocale &) = delete;
  ClassicLocale & operator=(const ClassicLocale &) = delete;
  ~ClassicLocale();

private:
  locale_t m_Previous;
};

} // namespace lamino
