#include "laminoClassicLocale.h"

#include <boost/mp11/algorithm.hpp>

#include <ios>
#include <locale>
#include <mutex>
#include <optional>
#include <string>

// C has a locale per thread. C++ streams have only the global one, so that gets facets which ask who calls them.

namespace lamino
{
namespace
{

locale_t GetCLocale()
{
  static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
  return locale;
}

template <typename TFacet>
class PerThreadFacet : public TFacet
{
public:
  explicit PerThreadFacet(const std::locale & usual)
    : m_Usual(usual)
  {}

protected:
  /** Calls `convert` with the facet that this thread wants. Facets take their punctuation from the stream. */
  template <typename TConvert>
  auto Convert(std::ios_base & stream, const TConvert & convert) const
  {
    if (uselocale(nullptr) != GetCLocale())
      return convert(std::use_facet<TFacet>(m_Usual));
    const std::locale own = stream.imbue(std::locale::classic());
    const auto end = convert(std::use_facet<TFacet>(std::locale::classic()));
    stream.imbue(own);
    return end;
  }

private:
  std::locale m_Usual;
};

template <typename TBase, typename TNumber>
class Writes : public TBase
{
public:
  using TBase::TBase;

protected:
  using Iterator = TBase::iter_type;
  using TBase::do_put;

  Iterator do_put(Iterator out, std::ios_base & stream, char fill, TNumber number) const override
  {
    return this->Convert(stream, [&](const auto & chosen) { return chosen.put(out, stream, fill, number); });
  }
};

template <typename TBase, typename TNumber>
class Reads : public TBase
{
public:
  using TBase::TBase;

protected:
  using Iterator = TBase::iter_type;
  using TBase::do_get;

  Iterator do_get(
    Iterator in, Iterator end, std::ios_base & stream, std::ios::iostate & state, TNumber & number) const override
  {
    return this->Convert(stream, [&](const auto & chosen) { return chosen.get(in, end, stream, state, number); });
  }
};

using WideNumbers = boost::mp11::mp_list<long, unsigned long, long long, unsigned long long, double, long double>;
using AllNumbers = boost::mp11::mp_push_back<WideNumbers, unsigned short, unsigned int, float>;

// Each type adds one class to a chain of overrides.
using NumberWriter = boost::mp11::mp_fold<WideNumbers, PerThreadFacet<std::num_put<char>>, Writes>;
using NumberReader = boost::mp11::mp_fold<AllNumbers, PerThreadFacet<std::num_get<char>>, Reads>;

/** Keeps those facets in the global locale while it lives. */
class PerThreadStreams
{
public:
  PerThreadStreams() { std::locale::global(m_PerThread); }
  PerThreadStreams(const PerThreadStreams &) = delete;
  PerThreadStreams & operator=(const PerThreadStreams &) = delete;
  ~PerThreadStreams()
  {
    // The program may have chosen another meanwhile.
    if (std::locale() != m_PerThread)
      return;
    // A locale with a name sets C's too.
    const std::string ofC = std::setlocale(LC_ALL, nullptr);
    std::locale::global(m_Usual);
    std::setlocale(LC_ALL, ofC.c_str());
  }

private:
  std::locale m_Usual;
  std::locale m_PerThread{ std::locale(m_Usual, new NumberWriter(m_Usual)), new NumberReader(m_Usual) };
};

std::mutex streamsMutex;
std::size_t streamsUsers = 0;
std::optional<PerThreadStreams> streams;

} // namespace

ClassicLocale::ClassicLocale()
{
  const std::scoped_lock lock(streamsMutex);
  if (!streams && std::locale() != std::locale::classic())
    streams.emplace();
  ++streamsUsers;
  m_Previous = uselocale(GetCLocale());
}

ClassicLocale::~ClassicLocale()
{
  uselocale(m_Previous);
  const std::scoped_lock lock(streamsMutex);
  if (--streamsUsers == 0)
    streams.reset();
}

} // namespace lamino
