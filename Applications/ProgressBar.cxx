#include "ProgressBar.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>

namespace lamino::app
{
namespace
{

// Any thread may get the signal.
std::atomic<int> receivedSignal{ 0 };

void Receive(int signal)
{
  receivedSignal = signal;
  std::signal(signal, SIG_DFL);
}

void Handle(void (*handler)(int))
{
  for (const int signal : { SIGINT, SIGTERM, SIGHUP })
    // nohup and background jobs ignore some signals on purpose.
    if (std::signal(signal, handler) == SIG_IGN)
      std::signal(signal, SIG_IGN);
}

} // namespace

ProgressBar::ProgressBar(bool quiet)
  : m_IsEnabled(!quiet && isatty(STDERR_FILENO) != 0)
{
  Handle(Receive);
}

ProgressBar::~ProgressBar()
{
  Erase();
  Handle(SIG_DFL);
}

void ProgressBar::Erase()
{
  if (m_IsShown)
    std::fputs("\r\033[K", stderr);
  m_IsShown = false;
  m_FirstFraction = 0;
}

void ProgressBar::operator()(double fraction)
{
  if (receivedSignal != 0)
    throw Interrupted{ receivedSignal };
  if (!m_IsEnabled)
    return;

  const double seconds = GetElapsedSeconds();
  std::string timeLeft;
  if (m_FirstFraction == 0)
  {
    m_FirstFraction = fraction;
    m_FirstSeconds = seconds;
  }
  else if (fraction > m_FirstFraction)
  {
    const long left = std::lround((seconds - m_FirstSeconds) * (1 - fraction) / (fraction - m_FirstFraction));
    timeLeft = fmt::format("{}:{:02} left", left / 60, left % 60);
  }
  constexpr int width = 40;
  fmt::print(stderr, "\r[{:<{}}] {:3.0f}% {}\033[K", std::string(std::lround(fraction * width), '#'), width,
             100 * fraction, timeLeft);
  m_IsShown = true;
}

} // namespace lamino::app
