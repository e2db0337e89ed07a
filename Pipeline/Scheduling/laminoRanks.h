#pragma once

#include <functional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace lamino
{

/** The processes that share a job. This class is a process on its own, and MpiRanks are those of MPI. */
class Ranks
{
public:
  virtual ~Ranks() = default;

  virtual std::size_t GetOwn() const { return 0; }
  virtual std::size_t GetCount() const { return 1; }

  /** The same among the ranks on this machine. */
  virtual std::size_t GetOwnOnHost() const { return 0; }
  virtual std::size_t GetCountOnHost() const { return 1; }

  /** Gives each rank's text, once all have called it. Meanwhile it calls `waiting` now and then, which may throw. */
  virtual std::vector<std::string> Exchange(const std::string & own, const std::function<void()> & /*waiting*/) const
  {
    return { own };
  }
};

} // namespace lamino
#pragma GCC visibility pop
