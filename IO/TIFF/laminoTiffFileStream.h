#pragma once

#include "laminoFile.h"
#include "laminoTiffHandle.h"

namespace lamino
{

/** A TIFF file for reading. */
class TiffFileStream : public TiffStream
{
public:
  /** With the offset of a `directory`, libtiff takes that for the file's first. It would otherwise walk through all
   * directories before it goes to any. */
  explicit TiffFileStream(const std::filesystem::path & path, std::uint64_t directory = 0);

  bool Read(std::uint64_t offset, char * bytes, std::size_t count) const override;
  std::uint64_t GetSize() const override { return m_Size; }

private:
  File m_File;
  std::uint64_t m_Size;
  /** Stands in for the file's first bytes. */
  std::string m_Header;
};

} // namespace lamino
