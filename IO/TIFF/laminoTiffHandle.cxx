#include "laminoTiffHandle.h"

#include "laminoError.h"

#include <tiffio.h>

#include <array>
#include <memory>
#include <system_error>

namespace lamino
{
namespace
{

int KeepError(TIFF * /*file*/, void * error, const char * /*module*/, const char * format, va_list arguments)
{
  const int cause = errno;
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  if (auto & kept = *static_cast<std::string *>(error); kept.empty())
    kept = cause != 0 ? std::generic_category().message(cause) : text.data();
  return 1;
}

TiffHandle & Own(thandle_t handle)
{
  return *static_cast<TiffHandle *>(handle);
}

} // namespace

template <typename TAccess>
std::int64_t TiffHandle::Transfer(std::int64_t count, const TAccess & access)
try
{
  if (!access(m_Stream, m_Position))
    return 0;
  m_Position += count;
  return count;
}
catch (const std::system_error & error)
{
  // No exception may pass through libtiff.
  errno = error.code().value();
  return -1;
}

TiffHandle::TiffHandle(TiffStream & stream, const char * mode)
  : m_Stream(stream)
{
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), KeepError, &m_Error);
  TIFFOpenOptionsSetWarningHandlerExtR(
    options.get(), [](TIFF *, void *, const char *, const char *, va_list) { return 1; }, nullptr);
  const auto read = [](thandle_t handle, void * bytes, tmsize_t count) -> tmsize_t {
    return Own(handle).Transfer(
      count, [&](TiffStream & from, auto at) { return from.Read(at, static_cast<char *>(bytes), count); });
  };
  const auto write = [](thandle_t handle, void * bytes, tmsize_t count) -> tmsize_t {
    return Own(handle).Transfer(
      count, [&](TiffStream & to, auto at) { return to.Write(at, static_cast<char *>(bytes), count); });
  };
  const auto seek = [](thandle_t handle, toff_t offset, int origin) -> toff_t {
    TiffHandle & own = Own(handle);
    return own.m_Position =
             offset + (origin == SEEK_SET ? 0 : (origin == SEEK_CUR ? own.m_Position : own.m_Stream.GetSize()));
  };
  errno = 0;
  // Without functions for mapping, since a mapped file that shrinks would end the program.
  m_Tiff = TIFFClientOpenExt(
    "TIFF", mode, this, read, write, seek, [](thandle_t) { return 0; },
    [](thandle_t handle) -> toff_t { return Own(handle).m_Stream.GetSize(); }, nullptr, nullptr, options.get());
  Check(m_Tiff != nullptr);
}

TiffHandle::~TiffHandle()
{
  TIFFClose(m_Tiff);
}

void TiffHandle::Check(bool succeeded) const
{
  if (!succeeded)
    Fail((m_Error.empty() ? "it is damaged or cut off" : m_Error) + ".");
  errno = 0;
}

} // namespace lamino
