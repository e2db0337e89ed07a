#pragma once

#include "laminoStopwatch.h"

#include <string>

namespace lamino::app
{

/** Thrown at the first progress report after Ctrl-C or a request to terminate. */
struct Interrupted
{
  int signal;
  /** Ends the message. */
  std::string note = {};
};

/** Shows a job's progress and time left when stderr is a terminal. While it lives, the first Ctrl-C stops the job in
 * order, and a second one ends the program. */
class ProgressBar
{
public:
  explicit ProgressBar(bool quiet);
  ProgressBar(const ProgressBar &) = delete;
  ProgressBar & operator=(const ProgressBar &) = delete;
  ~ProgressBar();

  void operator()(double fraction);

  /** Clears the bar's line for other output. */
  void Erase();

  double GetElapsedSeconds() const { return m_Watch.GetSeconds(); }

private:
  bool m_IsEnabled;
  bool m_IsShown = false;
  Stopwatch m_Watch;
  /** The first report of progress, after which start-up no longer distorts the pace. */
  double m_FirstFraction = 0;
  double m_FirstSeconds = 0;
};

} // namespace lamino::app
