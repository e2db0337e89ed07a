// ITK writes these formats only whole. So it writes one voxel, and the header then gets the true size.
#include "laminoClassicLocale.h"
#include "laminoError.h"
#include "laminoFile.h"
#include "laminoItkCalibration.h"
#include "laminoRecord.h"
#include "laminoVolumeLayout.h"

#include <fmt/format.h>
#include <itkImageFileWriter.h>
#include <nifti1_io.h>

namespace fs = std::filesystem;

namespace lamino
{
namespace
{

void Require(bool isWhole)
{
  if (!isWhole)
    Fail("its header was cut off. Is its disk full?");
}

void WriteOneVoxel(const fs::path & path, const VolumeHeader & header)
{
  auto corner = VolumeImage::New();
  corner->CopyInformation(header.grid);
  corner->SetRegions(itk::Size<3>::Filled(1));
  corner->Allocate(true);
  AddRecordFields(header.record, corner->GetMetaDataDictionary());
  const std::string unit = header.GetCalibration().unit;
  AddUnitFields(path, unit, 3, corner->GetMetaDataDictionary());
  auto writer = itk::ImageFileWriter<VolumeImage>::New();
  writer->SetInput(corner);
  writer->SetFileName(path.string());
  const ClassicLocale locale;
  writer->Update();
  CompleteUnit(path, unit);
}

SliceOffsets AppendSlices(const fs::path & path, const itk::Size<3> & size)
{
  const std::uint64_t offset = fs::file_size(path);
  fs::resize_file(path, offset + size[0] * size[1] * size[2] * sizeof(float));
  return PackSlices(offset, size);
}

SliceOffsets LayOutWithTextHeader(const fs::path & path, const VolumeHeader & header, const std::string & sizeKey)
{
  WriteOneVoxel(path, header);
  std::string text(fs::file_size(path), ' ');
  File(path, O_RDONLY).Read(0, text.data(), text.size());
  const std::string line = '\n' + sizeKey + " 1 1 1\n";
  const std::size_t voxel = text.find(std::string(sizeof(float), '\0'));
  Require(voxel != std::string::npos && text.find(line) < voxel);
  const auto size = header.grid->GetLargestPossibleRegion().GetSize();
  text.resize(voxel);
  text.replace(text.find(line), line.size(), fmt::format("\n{} {}\n", sizeKey, fmt::join(size, " ")));
  File(path, O_WRONLY | O_TRUNC).Write(0, text.data(), text.size());
  return AppendSlices(path, size);
}

} // namespace

static SliceOffsets LayOutNrrd(const fs::path & path, const VolumeHeader & header)
{
  return LayOutWithTextHeader(path, header, "sizes:");
}

static SliceOffsets LayOutMetaImage(const fs::path & path, const VolumeHeader & header)
{
  return LayOutWithTextHeader(path, header, "DimSize =");
}

static SliceOffsets LayOutNifti(const fs::path & path, const VolumeHeader & header)
{
  WriteOneVoxel(path, header);
  const std::unique_ptr<nifti_image, decltype(&nifti_image_free)> image(nifti_image_read(path.c_str(), 0),
                                                                        nifti_image_free);
  Require(image != nullptr);
  const auto size = header.grid->GetLargestPossibleRegion().GetSize();
  std::ranges::copy(size, image->dim + 1);
  image->nx = image->dim[1];
  image->ny = image->dim[2];
  image->nz = image->dim[3];
  image->nvox = header.grid->GetLargestPossibleRegion().GetNumberOfPixels();
  if (!header.record.empty())
    nifti_add_extension(image.get(), header.record.data(), static_cast<int>(header.record.size()), NIFTI_ECODE_COMMENT);
  nifti_image_write_hdr_img(image.get(), 0, "wb");
  Require(fs::file_size(path) == static_cast<std::uintmax_t>(image->iname_offset));
  return AppendSlices(path, size);
}

const Registration<VolumeFormat> Nrrd({ ".nrrd" }, { "NRRD", LayOutNrrd });
const Registration<VolumeFormat> MetaImage({ ".mha" }, { "MetaImage", LayOutMetaImage });
const Registration<VolumeFormat> Nifti({ ".nii" }, { "NIfTI", LayOutNifti, 32767 });

} // namespace lamino
