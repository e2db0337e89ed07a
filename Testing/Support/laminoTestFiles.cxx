#include "laminoTestFiles.h"

#include "laminoTestImages.h"

#include <itkImageFileReader.h>

#include <filesystem>

namespace lamino::testing
{
namespace
{

class Handle
{
public:
  Handle(hid_t id)
    : m_Id(id) // NOLINT(google-explicit-constructor): stands in for the id
  {
    if (id < 0)
      throw std::runtime_error("An HDF5 call failed");
  }
  Handle(const Handle &) = delete;
  Handle & operator=(const Handle &) = delete;
  ~Handle() { H5Idec_ref(m_Id); }
  operator hid_t() const { return m_Id; } // NOLINT(google-explicit-constructor)

private:
  hid_t m_Id;
};

} // namespace

Image::Pointer ReadVolume(const std::string & fileName)
{
  if (std::filesystem::path(fileName).extension() != ".h5")
  {
    auto reader = itk::ImageFileReader<Image>::New();
    reader->SetFileName(fileName);
    return Run(reader);
  }
  const auto data = Dataset::Read(fileName, "/exchange/data");
  auto image = MakeImage(Image::SizeType{ { data.shape[2], data.shape[1], data.shape[0] } });
  std::ranges::copy(data.values, image->GetBufferPointer());
  return image;
}

Dataset Dataset::Read(const std::string & fileName, const std::string & name)
{
  const Handle file = H5Fopen(fileName.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const Handle dataset = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
  const Handle space = H5Dget_space(dataset);
  Dataset result{ std::vector<hsize_t>(H5Sget_simple_extent_ndims(space)),
                  std::vector<double>(H5Sget_simple_extent_npoints(space)) };
  H5Sget_simple_extent_dims(space, result.shape.data(), nullptr);
  H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, result.values.data());
  return result;
}

void Dataset::Remove(const std::string & fileName, const std::string & name)
{
  H5Ldelete(Handle(H5Fopen(fileName.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)), name.c_str(), H5P_DEFAULT);
}

void Dataset::Write(const std::string & fileName,
                    const std::string & name,
                    hid_t storedType,
                    const std::string & units) const
{
  Remove(fileName, name);
  const Handle file = H5Fopen(fileName.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const Handle space = H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr);
  const Handle dataset = H5Dcreate2(file, name.c_str(), storedType, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  if (!values.empty())
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  if (units.empty())
    return;
  const Handle text = H5Tcopy(H5T_C_S1);
  H5Tset_size(text, units.size());
  H5Awrite(Handle(H5Acreate2(dataset, "units", text, Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT)), text,
           units.data());
}

std::array<double, 3> ReadAttribute(const std::string & fileName, const std::string & dataset, const std::string & name)
{
  const Handle file = H5Fopen(fileName.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  std::array<double, 3> values{};
  H5Aread(Handle(H5Aopen_by_name(file, dataset.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT)), H5T_NATIVE_DOUBLE,
          values.data());
  return values;
}

} // namespace lamino::testing
