#include "laminoCutOffFiles.h"
#include "laminoError.h"
#include "laminoHost.h"
#include "laminoVolumeSink.h"

#include <fmt/core.h>
#include <itkImageFileWriter.h>

namespace lamino
{
namespace
{

class ItkSink : public VolumeSink
{
public:
  explicit ItkSink(const Target & target)
    : m_Output(target.output)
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
    auto writer = itk::ImageFileWriter<VolumeImage>::New();
    writer->SetInput(m_Volume);
    writer->SetFileName(m_Output.GetPath().string());
    const std::string failure = fmt::format("Cannot write all of '{}'. Is its disk full?", m_Output.GetName());
    try
    {
      writer->Update();
    }
    catch (const itk::ExceptionObject & error)
    {
      Fail(failure + " " + error.GetDescription());
    }
    if (IsCutOff(m_Output.GetPath(), m_Volume->GetLargestPossibleRegion().GetNumberOfPixels() * sizeof(float)))
      Fail(failure);
  }

private:
  const PendingOutput & m_Output;
  VolumeImage::Pointer m_Volume = VolumeImage::New();
};

} // namespace

std::unique_ptr<VolumeSink> MakeItkSink(const VolumeSink::Target & target)
{
  return std::make_unique<ItkSink>(target);
}

} // namespace lamino
