#include "laminoClassicLocale.h"

#include <clocale>

namespace lamino
{
namespace
{

std::recursive_mutex localeMutex;

} // namespace

ClassicLocale::ClassicLocale()
  : m_Lock(localeMutex)
  , m_OfC(std::setlocale(LC_ALL, nullptr))
{
  // Most programs never leave it, and their other threads then see no change.
  if (m_OfC != "C" || m_OfStreams != std::locale::classic())
    std::locale::global(std::locale::classic());
  else
    m_Lock.unlock();
}

ClassicLocale::~ClassicLocale()
{
  if (!m_Lock)
    return;
  std::locale::global(m_OfStreams);
  std::setlocale(LC_ALL, m_OfC.c_str());
}

} // namespace lamino
