#pragma once

#include <cstdint>
#include <string>

struct tiff;

namespace lamino
{

/** The bytes that libtiff takes for a file. */
class TiffStream
{
public:
  virtual ~TiffStream() = default;

  /** False if they end before. This may also throw std::system_error. */
  virtual bool Read(std::uint64_t offset, char * bytes, std::size_t count) const = 0;
  /** False if they are only for reading. */
  virtual bool Write(std::uint64_t /*offset*/, const char * /*bytes*/, std::size_t /*count*/) { return false; }
  virtual std::uint64_t GetSize() const = 0;
};

/** A stream that libtiff has open. Failures throw with the bare cause, and libtiff prints nothing. */
class TiffHandle
{
public:
  /** `mode` is TIFFOpen's. The stream must outlast this object. */
  TiffHandle(TiffStream & stream, const char * mode);
  TiffHandle(const TiffHandle &) = delete;
  TiffHandle & operator=(const TiffHandle &) = delete;
  ~TiffHandle();

  tiff * Get() const { return m_Tiff; }

  /** Throws libtiff's first complaint unless `succeeded`. */
  void Check(bool succeeded) const;

private:
  /** Has `access` move `count` bytes at the current position, and answers as read() and write() do. */
  template <typename TAccess>
  std::int64_t Transfer(std::int64_t count, const TAccess & access);

  TiffStream & m_Stream;
  std::uint64_t m_Position = 0;
  std::string m_Error;
  tiff * m_Tiff = nullptr;
};

} // namespace lamino
