#include "laminoHDF5.h"

#include "laminoArithmetic.h"
#include "laminoError.h"

#include <fmt/core.h>
#include <hdf5.h>

#include <map>
#include <regex>
#include <typeindex>

namespace lamino
{
namespace
{

/** Keeps HDF5 from printing its error stack while it lives. */
class Silence
{
public:
  Silence()
  {
    H5Eget_auto2(H5E_DEFAULT, &m_Printer, &m_Data);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Silence(const Silence &) = delete;
  Silence & operator=(const Silence &) = delete;
  ~Silence() { H5Eset_auto2(H5E_DEFAULT, m_Printer, m_Data); }

private:
  H5E_auto2_t m_Printer = nullptr;
  void * m_Data = nullptr;
};

/** The innermost message of the error stack, or just the system's message within it. */
std::string GetCause()
{
  std::string cause;
  const auto keepFirst = [](unsigned int depth, const H5E_error2_t * error, void * text) -> herr_t {
    if (depth == 0 && error->desc != nullptr)
      *static_cast<std::string *>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keepFirst, &cause);
  if (std::smatch match; std::regex_search(cause, match, std::regex("error message = '([^']*)'")))
    return match[1];
  if (cause.find("plugin") != std::string::npos || cause.find("is not registered") != std::string::npos)
    return "it is compressed with a filter that HDF5 finds no plugin for (" + cause + ")";
  if (cause.find("conversion path") != std::string::npos)
    return "it holds neither integers nor floats";
  if (cause.find("truncated file") != std::string::npos)
    return "it is cut off (" + cause + ")";
  return cause == "file signature not found" ? "it is not an HDF5 file" : cause;
}

hid_t GetNativeType(const std::type_info & type)
{
  static const std::map<std::type_index, hid_t> types{
    { typeid(std::uint8_t), H5T_NATIVE_UINT8 },   { typeid(std::int8_t), H5T_NATIVE_INT8 },
    { typeid(std::uint16_t), H5T_NATIVE_UINT16 }, { typeid(std::int16_t), H5T_NATIVE_INT16 },
    { typeid(std::uint32_t), H5T_NATIVE_UINT32 }, { typeid(std::int32_t), H5T_NATIVE_INT32 },
    { typeid(std::uint64_t), H5T_NATIVE_UINT64 }, { typeid(std::int64_t), H5T_NATIVE_INT64 },
    { typeid(float), H5T_NATIVE_FLOAT },          { typeid(double), H5T_NATIVE_DOUBLE }
  };
  const auto found = types.find(type);
  if (found == types.end())
    Fail(fmt::format("HDF5 data cannot be converted to or from the type '{}'.", type.name()));
  return found->second;
}

std::vector<hsize_t> ToSizes(const HDF5Object::Index & index)
{
  return { index.begin(), index.end() };
}

} // namespace

HDF5Object::HDF5Object(std::int64_t id, std::string description, const char * action)
  : m_Description(std::move(description))
{
  Check(id, action);
  m_Id.reset(new std::int64_t(id), [](const std::int64_t * owned) {
    const Silence silence;
    H5Idec_ref(*owned);
    delete owned;
  });
}

void HDF5Object::Check(std::int64_t status, const char * action) const
{
  if (status < 0)
    Fail(fmt::format("Cannot {} {}: {}.", action, m_Description, GetCause()));
}

HDF5Object HDF5Object::OpenFile(const std::filesystem::path & path)
{
  const Silence silence;
  return { H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), fmt::format("'{}'", path.string()), "read" };
}

HDF5Object HDF5Object::CreateFile(const std::filesystem::path & path, const std::string & shownAs)
{
  const Silence silence;
  return { H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT), fmt::format("'{}'", shownAs), "create" };
}

std::optional<HDF5Object> HDF5Object::FindDataset(const std::string & name) const
{
  const Silence silence;
  if (H5Lexists(GetId(), name.c_str(), H5P_DEFAULT) <= 0)
    return std::nullopt;
  return HDF5Object(H5Dopen2(GetId(), name.c_str(), H5P_DEFAULT), name + " in " + m_Description, "open");
}

HDF5Object HDF5Object::CreateDataset(const std::string & name, const std::type_info & type, const Index & shape) const
{
  const Silence silence;
  const auto space = Own(H5Screate_simple(static_cast<int>(shape.size()), ToSizes(shape).data(), nullptr), "write");
  const auto links = Own(H5Pcreate(H5P_LINK_CREATE), "write");
  Check(H5Pset_create_intermediate_group(links.GetId(), 1), "write");
  return { H5Dcreate2(GetId(), name.c_str(), GetNativeType(type), space.GetId(), links.GetId(), H5P_DEFAULT,
                      H5P_DEFAULT),
           name + " in " + m_Description, "create" };
}

HDF5Object::Index HDF5Object::GetShape() const
{
  const Silence silence;
  const auto space = Own(H5Dget_space(GetId()), "read");
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Sget_simple_extent_dims(space.GetId(), sizes.data(), nullptr);
  Check(rank, "read");
  return { sizes.begin(), sizes.begin() + rank };
}

bool HDF5Object::FitsIn(const std::type_info & type) const
{
  const Silence silence;
  const auto stored = Own(H5Dget_type(GetId()), "read");
  const H5T_class_t kind = H5Tget_class(stored.GetId());
  if (kind != H5T_INTEGER && kind != H5T_FLOAT)
    Fail(fmt::format("{} holds neither integers nor floats.", m_Description));
  const hid_t wanted = GetNativeType(type);
  return kind == H5Tget_class(wanted) && H5Tget_size(stored.GetId()) <= H5Tget_size(wanted) &&
         (kind == H5T_FLOAT || H5Tget_sign(stored.GetId()) == H5Tget_sign(wanted));
}

bool HDF5Object::HasUnwrittenParts() const
{
  const Silence silence;
  const auto properties = Own(H5Dget_create_plist(GetId()), "read");
  const H5D_layout_t layout = H5Pget_layout(properties.GetId());
  if (layout != H5D_CHUNKED)
    return layout == H5D_CONTIGUOUS && H5Dget_storage_size(GetId()) == 0;
  const Index shape = GetShape();
  std::vector<hsize_t> chunk(shape.size());
  Check(H5Pget_chunk(properties.GetId(), static_cast<int>(chunk.size()), chunk.data()), "read");
  hsize_t needed = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    needed *= DivideRoundingUp(shape[axis], chunk[axis]);
  hsize_t written = 0;
  Check(H5Dget_num_chunks(GetId(), Own(H5Dget_space(GetId()), "read").GetId(), &written), "read");
  return written < needed;
}

std::pair<HDF5Object, HDF5Object> HDF5Object::SelectBox(const Index & start, const Index & count) const
{
  auto inMemory = Own(H5Screate_simple(static_cast<int>(count.size()), ToSizes(count).data(), nullptr), "access");
  auto inFile = Own(H5Dget_space(GetId()), "access");
  if (!count.empty())
    Check(H5Sselect_hyperslab(inFile.GetId(), H5S_SELECT_SET, ToSizes(start).data(), nullptr, ToSizes(count).data(),
                              nullptr),
          "access");
  return { inMemory, inFile };
}

void HDF5Object::Read(const std::type_info & type, const Index & start, const Index & count, void * values) const
{
  const Silence silence;
  const auto [inMemory, inFile] = SelectBox(start, count);
  Check(H5Dread(GetId(), GetNativeType(type), inMemory.GetId(), inFile.GetId(), H5P_DEFAULT, values), "read");
}

void HDF5Object::Write(const std::type_info & type, const Index & start, const Index & count, const void * values) const
{
  const Silence silence;
  const auto [inMemory, inFile] = SelectBox(start, count);
  Check(H5Dwrite(GetId(), GetNativeType(type), inMemory.GetId(), inFile.GetId(), H5P_DEFAULT, values), "write");
}

std::string HDF5Object::GetTextAttribute(const std::string & name) const
{
  const Silence silence;
  if (H5Aexists(GetId(), name.c_str()) <= 0)
    return {};
  const HDF5Object attribute(H5Aopen(GetId(), name.c_str(), H5P_DEFAULT),
                             fmt::format("the attribute '{}' of {}", name, m_Description), "read");
  const auto type = attribute.Own(H5Aget_type(attribute.GetId()), "read");
  const auto space = attribute.Own(H5Aget_space(attribute.GetId()), "read");
  if (H5Tget_class(type.GetId()) != H5T_STRING || H5Sget_simple_extent_npoints(space.GetId()) != 1)
    Fail(fmt::format("Cannot read {}: it is not one text.", attribute.m_Description));
  if (H5Tis_variable_str(type.GetId()) > 0)
  {
    char * text = nullptr;
    attribute.Check(H5Aread(attribute.GetId(), type.GetId(), static_cast<void *>(&text)), "read");
    const std::unique_ptr<char, decltype(&H5free_memory)> owned(text, H5free_memory);
    return text != nullptr ? text : "";
  }
  std::vector<char> text(H5Tget_size(type.GetId()) + 1);
  attribute.Check(H5Aread(attribute.GetId(), type.GetId(), text.data()), "read");
  return text.data();
}

void HDF5Object::WriteAttribute(const std::string & name,
                                std::int64_t type,
                                const HDF5Object & space,
                                const void * value) const
{
  const auto attribute = Own(H5Acreate2(GetId(), name.c_str(), type, space.GetId(), H5P_DEFAULT, H5P_DEFAULT), "write");
  Check(H5Awrite(attribute.GetId(), type, value), "write");
}

void HDF5Object::SetAttribute(const std::string & name, const std::string & text) const
{
  const Silence silence;
  const auto type = Own(H5Tcopy(H5T_C_S1), "write");
  Check(H5Tset_size(type.GetId(), H5T_VARIABLE), "write");
  const char * characters = text.c_str();
  WriteAttribute(name, type.GetId(), Own(H5Screate(H5S_SCALAR), "write"), static_cast<const void *>(&characters));
}

void HDF5Object::SetAttribute(const std::string & name, const std::array<double, 3> & numbers) const
{
  const Silence silence;
  const hsize_t count = numbers.size();
  WriteAttribute(name, H5T_NATIVE_DOUBLE, Own(H5Screate_simple(1, &count, nullptr), "write"), numbers.data());
}

void HDF5Object::Flush() const
{
  const Silence silence;
  Check(H5Fflush(GetId(), H5F_SCOPE_LOCAL), "write");
}

} // namespace lamino
