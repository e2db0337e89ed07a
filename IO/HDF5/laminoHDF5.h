#pragma once

#include "laminoPixelType.h"

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

namespace lamino
{

/** Keeps HDF5 from printing its error stack while it lives. */
class HDF5Silence
{
public:
  HDF5Silence();
  HDF5Silence(const HDF5Silence &) = delete;
  HDF5Silence & operator=(const HDF5Silence &) = delete;
  ~HDF5Silence();

private:
  int (*m_Printer)(std::int64_t, void *) = nullptr;
  void * m_Data = nullptr;
};

/** An open HDF5 object. Failures throw with HDF5's own cause, and HDF5 prints nothing. */
class HDF5Object
{
public:
  using Index = std::vector<std::uint64_t>;

  static bool IsFile(const std::filesystem::path & path);
  static HDF5Object OpenFile(const std::filesystem::path & path);

  /** `shownAs` is the file's name in messages. */
  static HDF5Object CreateFile(const std::filesystem::path & path, const std::string & shownAs);

  /** Whether the file has this link, which may dangle. */
  bool Has(const std::string & name) const;

  /** The paths of a group's members. Empty for anything but a group. */
  std::vector<std::string> List(const std::string & group) const;

  /** Empty when the file has no such link. */
  std::optional<HDF5Object> FindDataset(const std::string & name) const;

  /** Throws when the file has no such link. */
  HDF5Object OpenDataset(const std::string & name) const;

  /** Whether two links led to one object. */
  bool IsSameAs(const HDF5Object & other) const;

  /** Also creates the groups above it. `type` is a scalar type. */
  HDF5Object CreateDataset(const std::string & name, const std::type_info & type, const Index & shape) const;

  /** A dataset's sizes, the slowest first. */
  Index GetShape() const;

  /** The type that a dataset of integers or floats is read as. Other datasets throw. */
  PixelType GetPixelType() const;

  /** Whether the bytes in the file are those of `type` in memory. */
  bool IsStoredAs(const PixelType & type) const;

  /** The file that holds this object, which a link may have led to. */
  std::filesystem::path GetFileName() const;

  /** Reads a box of a dataset, converted to `type`. */
  void Read(const std::type_info & type, const Index & start, const Index & count, void * values) const;
  void Write(const std::type_info & type, const Index & start, const Index & count, const void * values) const;

  /** Empty when there is no such attribute. */
  std::string GetTextAttribute(const std::string & name) const;
  void SetAttribute(const std::string & name, const std::string & text) const;

  /** Throws unless it has as many numbers as `otherwise`, which stands in when there is no such attribute. */
  template <std::size_t VCount>
  std::array<double, VCount> GetNumbersAttribute(const std::string & name, std::array<double, VCount> otherwise) const;
  void SetNumbersAttribute(const std::string & name, const Index & shape, const double * numbers) const;

  /** Writes out what a file still holds back, which its destructor could not report on. */
  void Flush() const;

  /** Such as "/exchange/data in 'scan.h5'". */
  const std::string & GetDescription() const { return m_Description; }

  // For code that calls HDF5 itself.
  std::int64_t GetId() const { return *m_Id; }
  void Check(std::int64_t status, const char * action) const;
  /** Takes ownership of something that belongs to this object. */
  HDF5Object Own(std::int64_t id, const char * action) const { return { id, m_Description, action }; }
  /** The text from a call that fills a buffer and gives the full length. */
  std::string GetName(const std::function<std::ptrdiff_t(char *, std::size_t)> & fill) const;
  /** Of a string type: the `count` texts that `read` puts into a buffer. */
  std::vector<std::string> ReadTexts(std::size_t count, const std::function<void(void *)> & read) const;

private:
  HDF5Object(std::int64_t id, std::string description, const char * action);

  HDF5Object MakeSpace(const Index & shape, const char * action) const;
  std::pair<HDF5Object, HDF5Object> SelectBox(const Index & start, const Index & count) const;
  void WriteAttribute(const std::string & name, std::int64_t type, const Index & shape, const void * value) const;

  std::string m_Description;
  std::shared_ptr<std::int64_t> m_Id;
};

} // namespace lamino
