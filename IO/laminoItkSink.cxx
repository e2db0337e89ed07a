#include "laminoCutOffFiles.h"
#include "laminoError.h"
#include "laminoHost.h"
#include "laminoRecord.h"
#include "laminoVolumeSink.h"

#include <fmt/core.h>
#include <itkImageFileWriter.h>
#include <nifti1_io.h>

namespace lamino
{
namespace
{

class ItkSink : public VolumeSink
{
public:
  explicit ItkSink(const Target & target)
    : m_Output(target.output)
    , m_Record(target.record)
  {
    const auto & region = target.grid->GetLargestPossibleRegion();
    constexpr std::size_t maxNiftiSide = 32767;
    if (m_Output.GetPath().extension() == ".nii" &&
        *std::max_element(region.GetSize().begin(), region.GetSize().end()) > maxNiftiSide)
      Fail(fmt::format("NIfTI holds at most {} voxels per axis. Choose another format for '{}'.", maxNiftiSide,
                       m_Output.GetName()));
    const auto bytes = static_cast<double>(region.GetNumberOfPixels() * sizeof(float));
    const double limit = static_cast<double>(GetHostMemory()) / 2;
    if (bytes > limit)
      Fail(fmt::format("'{}' is written from memory, and its {} are past the limit of {}, half of this machine's. "
                       "Write .h5, .tif or a folder.",
                       m_Output.GetName(), FormatBytes(bytes), FormatBytes(limit)));
    m_Volume->CopyInformation(target.grid);
    m_Volume->SetRegions(region);
  }

  void WriteSlices(std::size_t first, std::size_t count, const float * voxels) override
  {
    const auto & size = m_Volume->GetLargestPossibleRegion().GetSize();
    const std::size_t sliceSize = size[0] * size[1];
    if (first == 0)
      m_Volume->Allocate();
    std::copy_n(voxels, count * sliceSize, m_Volume->GetBufferPointer() + first * sliceSize);
  }

  void Finish() override
  {
    AddRecordFields(m_Record, m_Volume->GetMetaDataDictionary());
    const std::string failure = fmt::format("Cannot write all of '{}'. Is its disk full?", m_Output.GetName());
    try
    {
      if (m_Output.GetPath().extension() == ".nii" && !m_Record.empty())
        WriteNifti();
      else
        WriteByItk(m_Volume);
    }
    catch (const itk::ExceptionObject & error)
    {
      Fail(failure + " " + error.GetDescription());
    }
    if (IsCutOff(m_Output.GetPath(), m_Volume->GetLargestPossibleRegion().GetNumberOfPixels() * sizeof(float)))
      Fail(failure);
  }

private:
  void WriteByItk(const VolumeImage * volume) const
  {
    auto writer = itk::ImageFileWriter<VolumeImage>::New();
    writer->SetInput(volume);
    writer->SetFileName(m_Output.GetPath().string());
    writer->Update();
  }

  /** ITK writes no extensions. So it only makes the header, for one voxel, and NIfTI's own library writes the rest. */
  void WriteNifti() const
  {
    auto corner = VolumeImage::New();
    corner->CopyInformation(m_Volume);
    corner->SetRegions(itk::Size<3>::Filled(1));
    corner->Allocate(true);
    WriteByItk(corner);
    const std::unique_ptr<nifti_image, decltype(&nifti_image_free)> image(
      nifti_image_read(m_Output.GetPath().c_str(), 0), nifti_image_free);
    if (!image)
      Fail("Its header is damaged.");
    const auto & size = m_Volume->GetLargestPossibleRegion().GetSize();
    std::copy(size.begin(), size.end(), image->dim + 1);
    image->nx = image->dim[1];
    image->ny = image->dim[2];
    image->nz = image->dim[3];
    image->nvox = m_Volume->GetLargestPossibleRegion().GetNumberOfPixels();
    nifti_add_extension(image.get(), m_Record.data(), static_cast<int>(m_Record.size()), NIFTI_ECODE_COMMENT);
    image->data = m_Volume->GetBufferPointer();
    nifti_image_write(image.get());
    image->data = nullptr;
  }

  const PendingOutput & m_Output;
  std::string m_Record;
  VolumeImage::Pointer m_Volume = VolumeImage::New();
};

} // namespace

std::unique_ptr<VolumeSink> MakeItkSink(const VolumeSink::Target & target)
{
  return std::make_unique<ItkSink>(target);
}

} // namespace lamino
