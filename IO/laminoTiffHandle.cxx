#include "laminoTiffHandle.h"

#include "laminoError.h"

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <utility>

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

/** The file's header, with `directory` as its first. */
std::string RedirectHeader(const File & file, std::uint64_t directory)
{
  std::string header(8, '\0');
  file.Read(0, header.data(), header.size());
  const std::size_t width = header[2] + header[3] == TIFF_VERSION_BIG ? 8 : 4;
  header.resize(2 * width);
  for (std::size_t byte = 0; byte < width; ++byte)
    header[header[0] == 'I' ? width + byte : 2 * width - 1 - byte] = static_cast<char>(directory >> 8 * byte);
  return header;
}

TiffHandle & Own(thandle_t handle)
{
  return *static_cast<TiffHandle *>(handle);
}

/** No exception may pass through libtiff. */
template <typename TAccess>
tmsize_t ReportInErrno(const TAccess & access)
try
{
  return access();
}
catch (const std::system_error & error)
{
  errno = error.code().value();
  return -1;
}

} // namespace

TiffHandle::TiffHandle(const std::filesystem::path & path, const char * mode, std::uint64_t directory)
try : m_File(path, mode[0] == 'r' ? O_RDONLY : O_RDWR | O_CREAT | O_TRUNC), m_End(std::filesystem::file_size(path)),
  m_Header(directory != 0 ? RedirectHeader(m_File, directory) : "")
{
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), KeepError, &m_Error);
  TIFFOpenOptionsSetWarningHandlerExtR(
    options.get(), [](TIFF *, void *, const char *, const char *, va_list) { return 1; }, nullptr);
  const auto read = [](thandle_t handle, void * bytes, tmsize_t count) {
    return ReportInErrno([&] { return Own(handle).Read(static_cast<char *>(bytes), count); });
  };
  const auto write = [](thandle_t handle, void * bytes, tmsize_t count) {
    return ReportInErrno([&] { return Own(handle).Write(static_cast<char *>(bytes), count); });
  };
  const auto seek = [](thandle_t handle, toff_t offset, int origin) -> toff_t {
    TiffHandle & own = Own(handle);
    return own.m_Position = offset + (origin == SEEK_SET ? 0 : (origin == SEEK_CUR ? own.m_Position : own.m_End));
  };
  errno = 0;
  // Without functions for mapping, since a mapped file that shrinks would end the program.
  m_Tiff = TIFFClientOpenExt(
    path.c_str(), mode, this, read, write, seek, [](thandle_t) { return 0; },
    [](thandle_t handle) -> toff_t { return Own(handle).m_End; }, nullptr, nullptr, options.get());
  Check(m_Tiff != nullptr);
}
catch (const std::system_error & error)
{
  Fail(error.code().message() + ".");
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

std::int64_t TiffHandle::Read(char * bytes, std::size_t count)
{
  if (m_Position > m_End || !m_File.Read(m_Position, bytes, count))
    return 0;
  if (m_Position < m_Header.size())
    m_Header.copy(bytes, count, m_Position);
  m_Position += count;
  return static_cast<std::int64_t>(count);
}

std::int64_t TiffHandle::Write(const char * bytes, std::size_t count)
{
  if (!m_IsPlacing)
    m_File.Write(m_Position, bytes, count);
  m_Position += count;
  m_End = std::max(m_End, m_Position);
  return static_cast<std::int64_t>(count);
}

void TiffHandle::PlaceStrip(std::uint64_t offset, std::size_t bytes)
{
  // libtiff has no call for this, but puts a strip at what it takes for the file's end.
  const std::uint64_t end = std::exchange(m_End, offset);
  m_IsPlacing = true;
  char unread = 0;
  const tmsize_t written = TIFFWriteRawStrip(m_Tiff, 0, &unread, static_cast<tmsize_t>(bytes));
  m_IsPlacing = false;
  m_End = end;
  Check(written == static_cast<tmsize_t>(bytes) && TIFFGetStrileOffset(m_Tiff, 0) == offset);
}

} // namespace lamino
