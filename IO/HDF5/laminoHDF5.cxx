#include "laminoHDF5.h"

#include "laminoError.h"

#include <fmt/core.h>
#include <hdf5.h>

#include <cstring>
#include <map>
#include <regex>
#include <typeindex>

namespace lamino
{
namespace
{

/** The innermost message of the error stack, or just the system's message within it. */
std::string GetCause()
{
  std::string cause;
  const auto keepFirst = [](unsigned int depth, const H5E_error2_t * error, void * text) -> herr_t {
    if (error->desc != nullptr && (depth == 0 || std::strstr(error->desc, "external link file name") != nullptr))
      *static_cast<std::string *>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keepFirst, &cause);
  if (std::smatch match; std::regex_search(cause, match, std::regex("external link file name = '(.*)'")))
    return "it links to the file '" + match.str(1) + "', which is missing or damaged";
  if (std::smatch match; std::regex_search(cause, match, std::regex("error message = '([^']*)'")))
    return match[1];
  if (cause.contains("conversion path"))
    return "it holds neither integers nor floats";
  if (cause.contains("truncated file"))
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

HDF5Silence::HDF5Silence()
{
  H5Eget_auto2(H5E_DEFAULT, &m_Printer, &m_Data);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

HDF5Silence::~HDF5Silence()
{
  H5Eset_auto2(H5E_DEFAULT, m_Printer, m_Data);
}

HDF5Object::HDF5Object(std::int64_t id, std::string description, const char * action)
  : m_Description(std::move(description))
{
  Check(id, action);
  m_Id.reset(new std::int64_t(id), [](const std::int64_t * owned) {
    const HDF5Silence silence;
    H5Idec_ref(*owned);
    delete owned;
  });
}

void HDF5Object::Check(std::int64_t status, const char * action) const
{
  if (status < 0)
    Fail(fmt::format("Cannot {} {}: {}.", action, m_Description, GetCause()));
}

std::string HDF5Object::GetName(const std::function<std::ptrdiff_t(char *, std::size_t)> & fill) const
{
  const HDF5Silence silence;
  const std::ptrdiff_t length = fill(nullptr, 0);
  Check(length, "read");
  std::string name(length, ' ');
  Check(fill(name.data(), name.size() + 1), "read");
  return name;
}

std::vector<std::string> HDF5Object::ReadTexts(std::size_t count, const std::function<void(void *)> & read) const
{
  std::vector<std::string> texts;
  if (H5Tis_variable_str(GetId()) > 0)
  {
    std::vector<char *> pointers(count);
    read(static_cast<void *>(pointers.data()));
    for (char * text : pointers)
    {
      texts.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
    return texts;
  }
  const std::size_t size = H5Tget_size(GetId());
  std::vector<char> letters(count * size);
  read(letters.data());
  for (std::size_t index = 0; index < count; ++index)
    texts.emplace_back(letters.data() + index * size, strnlen(letters.data() + index * size, size));
  return texts;
}

HDF5Object HDF5Object::MakeSpace(const Index & shape, const char * action) const
{
  return Own(H5Screate_simple(static_cast<int>(shape.size()), ToSizes(shape).data(), nullptr), action);
}

std::filesystem::path HDF5Object::GetFileName() const
{
  return GetName([&](char * text, std::size_t size) { return H5Fget_name(GetId(), text, size); });
}

bool HDF5Object::IsFile(const std::filesystem::path & path)
{
  const HDF5Silence silence;
  return H5Fis_hdf5(path.c_str()) > 0;
}

HDF5Object HDF5Object::OpenFile(const std::filesystem::path & path)
{
  const HDF5Silence silence;
  return { H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), fmt::format("'{}'", path.string()), "read" };
}

HDF5Object HDF5Object::CreateFile(const std::filesystem::path & path, const std::string & shownAs)
{
  const HDF5Silence silence;
  return { H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT), fmt::format("'{}'", shownAs), "create" };
}

bool HDF5Object::Has(const std::string & name) const
{
  const HDF5Silence silence;
  return H5Lexists(GetId(), name.c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::string> HDF5Object::List(const std::string & group) const
{
  const HDF5Silence silence;
  const hid_t id = H5Gopen2(GetId(), group.c_str(), H5P_DEFAULT);
  if (id < 0)
    return {};
  const auto opened = Own(id, "read");
  H5G_info_t info{};
  Check(H5Gget_info(id, &info), "read");
  std::vector<std::string> members;
  members.reserve(info.nlinks);
  for (hsize_t index = 0; index < info.nlinks; ++index)
    members.push_back((group == "/" ? group : group + '/') + GetName([&](char * text, std::size_t size) {
                        return H5Lget_name_by_idx(id, ".", H5_INDEX_NAME, H5_ITER_INC, index, text, size, H5P_DEFAULT);
                      }));
  return members;
}

std::optional<HDF5Object> HDF5Object::FindDataset(const std::string & name) const
{
  const HDF5Silence silence;
  if (!Has(name))
    return std::nullopt;
  // With the default cache, a chunk of several frames would be decoded again for each of them.
  const auto access = Own(H5Pcreate(H5P_DATASET_ACCESS), "read");
  Check(H5Pset_chunk_cache(access.GetId(), 4099, 64U << 20U, 1), "read");
  Check(H5Pset_efile_prefix(access.GetId(), "${ORIGIN}"), "read");
  return HDF5Object(H5Dopen2(GetId(), name.c_str(), access.GetId()), name + " in " + m_Description, "open");
}

HDF5Object HDF5Object::OpenDataset(const std::string & name) const
{
  const auto dataset = FindDataset(name);
  if (!dataset)
    Fail(fmt::format("{} has no dataset {}.", m_Description, name));
  return *dataset;
}

bool HDF5Object::IsSameAs(const HDF5Object & other) const
{
  const HDF5Silence silence;
  H5G_stat_t own{};
  H5G_stat_t others{};
  Check(H5Gget_objinfo(GetId(), ".", true, &own), "read");
  other.Check(H5Gget_objinfo(other.GetId(), ".", true, &others), "read");
  return own.fileno[0] == others.fileno[0] && own.objno[0] == others.objno[0];
}

HDF5Object HDF5Object::CreateDataset(const std::string & name, const std::type_info & type, const Index & shape) const
{
  const HDF5Silence silence;
  const auto space = MakeSpace(shape, "write");
  const auto links = Own(H5Pcreate(H5P_LINK_CREATE), "write");
  Check(H5Pset_create_intermediate_group(links.GetId(), 1), "write");
  return { H5Dcreate2(GetId(), name.c_str(), GetNativeType(type), space.GetId(), links.GetId(), H5P_DEFAULT,
                      H5P_DEFAULT),
           name + " in " + m_Description, "create" };
}

HDF5Object::Index HDF5Object::GetShape() const
{
  const HDF5Silence silence;
  const auto space = Own(H5Dget_space(GetId()), "read");
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Sget_simple_extent_dims(space.GetId(), sizes.data(), nullptr);
  Check(rank, "read");
  return { sizes.begin(), sizes.begin() + rank };
}

PixelType HDF5Object::GetPixelType() const
{
  const HDF5Silence silence;
  const auto stored = Own(H5Dget_type(GetId()), "read");
  const H5T_class_t kind = H5Tget_class(stored.GetId());
  if (kind != H5T_INTEGER && kind != H5T_FLOAT)
    Fail(fmt::format("{} holds neither integers nor floats.", m_Description));
  const bool isFloat = kind == H5T_FLOAT;
  return PixelType::Find(H5Tget_size(stored.GetId()), isFloat, isFloat || H5Tget_sign(stored.GetId()) == H5T_SGN_2)
    .value_or(PixelType::Of<float>());
}

bool HDF5Object::IsStoredAs(const PixelType & type) const
{
  const HDF5Silence silence;
  return H5Tequal(Own(H5Dget_type(GetId()), "read").GetId(), GetNativeType(*type.id)) > 0;
}

std::pair<HDF5Object, HDF5Object> HDF5Object::SelectBox(const Index & start, const Index & count) const
{
  auto inMemory = MakeSpace(count, "access");
  auto inFile = Own(H5Dget_space(GetId()), "access");
  if (!count.empty())
    Check(H5Sselect_hyperslab(inFile.GetId(), H5S_SELECT_SET, ToSizes(start).data(), nullptr, ToSizes(count).data(),
                              nullptr),
          "access");
  return { inMemory, inFile };
}

void HDF5Object::Read(const std::type_info & type, const Index & start, const Index & count, void * values) const
{
  const HDF5Silence silence;
  const auto [inMemory, inFile] = SelectBox(start, count);
  Check(H5Dread(GetId(), GetNativeType(type), inMemory.GetId(), inFile.GetId(), H5P_DEFAULT, values), "read");
}

void HDF5Object::Write(const std::type_info & type, const Index & start, const Index & count, const void * values) const
{
  const HDF5Silence silence;
  const auto [inMemory, inFile] = SelectBox(start, count);
  Check(H5Dwrite(GetId(), GetNativeType(type), inMemory.GetId(), inFile.GetId(), H5P_DEFAULT, values), "write");
}

std::string HDF5Object::GetTextAttribute(const std::string & name) const
{
  const HDF5Silence silence;
  if (H5Aexists(GetId(), name.c_str()) <= 0)
    return {};
  const HDF5Object attribute(H5Aopen(GetId(), name.c_str(), H5P_DEFAULT),
                             fmt::format("the attribute '{}' of {}", name, m_Description), "read");
  const auto type = attribute.Own(H5Aget_type(attribute.GetId()), "read");
  const auto space = attribute.Own(H5Aget_space(attribute.GetId()), "read");
  if (H5Tget_class(type.GetId()) != H5T_STRING || H5Sget_simple_extent_npoints(space.GetId()) != 1)
    throw FileError(fmt::format("Cannot read {}: it is not one text.", attribute.m_Description));
  const auto read = [&](void * text) { attribute.Check(H5Aread(attribute.GetId(), type.GetId(), text), "read"); };
  return type.ReadTexts(1, read).front();
}

template <std::size_t VCount>
std::array<double, VCount> HDF5Object::GetNumbersAttribute(const std::string & name,
                                                           std::array<double, VCount> otherwise) const
{
  const HDF5Silence silence;
  if (H5Aexists(GetId(), name.c_str()) <= 0)
    return otherwise;
  const auto attribute = Own(H5Aopen(GetId(), name.c_str(), H5P_DEFAULT), "read");
  std::array<double, VCount> numbers{};
  if (H5Sget_simple_extent_npoints(Own(H5Aget_space(attribute.GetId()), "read").GetId()) != VCount)
    Fail(fmt::format("The attribute '{}' of {} is not {} numbers.", name, m_Description, VCount));
  Check(H5Aread(attribute.GetId(), H5T_NATIVE_DOUBLE, numbers.data()), "read");
  return numbers;
}

template std::array<double, 3> HDF5Object::GetNumbersAttribute(const std::string &, std::array<double, 3>) const;
template std::array<double, 9> HDF5Object::GetNumbersAttribute(const std::string &, std::array<double, 9>) const;

void HDF5Object::WriteAttribute(const std::string & name,
                                std::int64_t type,
                                const Index & shape,
                                const void * value) const
{
  const auto space = MakeSpace(shape, "write");
  const auto attribute = Own(H5Acreate2(GetId(), name.c_str(), type, space.GetId(), H5P_DEFAULT, H5P_DEFAULT), "write");
  Check(H5Awrite(attribute.GetId(), type, value), "write");
}

void HDF5Object::SetAttribute(const std::string & name, const std::string & text) const
{
  const HDF5Silence silence;
  const auto type = Own(H5Tcopy(H5T_C_S1), "write");
  Check(H5Tset_size(type.GetId(), H5T_VARIABLE), "write");
  Check(H5Tset_cset(type.GetId(), H5T_CSET_UTF8), "write");
  const char * characters = text.c_str();
  WriteAttribute(name, type.GetId(), {}, static_cast<const void *>(&characters));
}

void HDF5Object::SetNumbersAttribute(const std::string & name, const Index & shape, const double * numbers) const
{
  const HDF5Silence silence;
  WriteAttribute(name, H5T_NATIVE_DOUBLE, shape, numbers);
}

void HDF5Object::Flush() const
{
  const HDF5Silence silence;
  Check(H5Fflush(GetId(), H5F_SCOPE_LOCAL), "write");
}

} // namespace lamino
