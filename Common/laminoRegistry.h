#pragma once

#include <map>

namespace lamino
{

/** All solvers, corrections or formats, by their keys. Each adds itself in its own file when the library is loaded. */
template <typename TKind>
std::map<typename TKind::Key, TKind> & GetRegistry()
{
  static std::map<typename TKind::Key, TKind> kinds;
  return kinds;
}

template <typename TKind>
struct Registration
{
  Registration(std::initializer_list<typename TKind::Key> keys, const TKind & kind)
  {
    for (const auto & key : keys)
      GetRegistry<TKind>().emplace(key, kind);
  }
};

} // namespace lamino
