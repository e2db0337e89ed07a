#pragma once

#include "laminoFile.h"

#include <memory>
#include <string>

struct tiff;

namespace lamino
{

/** A file that libtiff has open. Failures throw with the bare cause, and libtiff prints nothing. */
class TiffHandle
{
public:
  /** `mode` is TIFFOpen's. With the offset of a `directory`, libtiff takes that for the file's first. It would
   * otherwise walk through all directories before it goes to any. */
  TiffHandle(const std::filesystem::path & path, const char * mode, std::uint64_t directory = 0);
  TiffHandle(const TiffHandle &) = delete;
  TiffHandle & operator=(const TiffHandle &) = delete;
  ~TiffHandle();

  tiff * Get() const { return m_Tiff; }
  const File & GetFile() const { return m_File; }
  std::uint64_t GetSize() const { return m_End; }

  /** Throws libtiff's first complaint unless `succeeded`. */
  void Check(bool succeeded) const;

  /** Has libtiff write on from `offset`, which lies past the end. */
  void SkipTo(std::uint64_t offset) { m_End = offset; }

  /** Gives the directory that is being written one strip at `offset`, and leaves its pixels out. */
  void PlaceStrip(std::uint64_t offset, std::size_t bytes);

private:
  std::int64_t Read(char * bytes, std::size_t count);
  std::int64_t Write(const char * bytes, std::size_t count);

  File m_File;
  std::uint64_t m_Position = 0;
  std::uint64_t m_End;
  bool m_IsPlacing = false;
  /** The file's header as libtiff gets to see it. */
  std::string m_Header;
  std::string m_Error;
  tiff * m_Tiff = nullptr;
};

} // namespace lamino
