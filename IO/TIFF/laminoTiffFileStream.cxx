#include "laminoTiffFileStream.h"

#include "laminoError.h"

#include <tiff.h>

namespace lamino
{
namespace
{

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

} // namespace

TiffFileStream::TiffFileStream(const std::filesystem::path & path, std::uint64_t directory)
try : m_File(path, O_RDONLY), m_Size(std::filesystem::file_size(path)),
  m_Header(directory != 0 ? RedirectHeader(m_File, directory) : "")
{}
catch (const std::system_error & error)
{
  Fail(error.code().message() + ".");
}

bool TiffFileStream::Read(std::uint64_t offset, char * bytes, std::size_t count) const
{
  if (offset > m_Size || !m_File.Read(offset, bytes, count))
    return false;
  if (offset < m_Header.size())
    m_Header.copy(bytes, count, offset);
  return true;
}

} // namespace lamino
