#pragma once

#include <chrono>
#include <utility>

namespace lamino
{

class Stopwatch
{
public:
  double GetSeconds() const { return std::chrono::duration<double>(Clock::now() - m_Start).count(); }

  /** Gives the seconds so far. */
  double Restart()
  {
    const auto start = std::exchange(m_Start, Clock::now());
    return std::chrono::duration<double>(m_Start - start).count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point m_Start = Clock::now();
};

} // namespace lamino
