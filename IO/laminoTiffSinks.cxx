#include "laminoAttempt.h"
#include "laminoParallel.h"
#include "laminoTiffFile.h"
#include "laminoVolumeSink.h"

namespace lamino
{
namespace
{

TiffLayout GetLayout(const VolumeSink::Target & target)
{
  const auto & size = target.grid->GetLargestPossibleRegion().GetSize();
  return { size[0], size[1], 1, sizeof(float), true, true };
}

std::size_t CountSlices(const VolumeSink::Target & target)
{
  return target.grid->GetLargestPossibleRegion().GetSize(2);
}

/** Appends slices to a file that starts with slice `firstInFile`. */
void WritePages(
  TiffFile & file, const VolumeSink::Target & target, std::size_t firstInFile, std::size_t count, const float * voxels)
{
  const auto & spacing = target.grid->GetSpacing();
  const auto & origin = target.grid->GetOrigin();
  const TiffCalibration calibration{ { spacing[0], spacing[1], spacing[2] },
                                     { origin[0], origin[1],
                                       origin[2] + spacing[2] * static_cast<double>(firstInFile) },
                                     target.unit == LengthUnit::Millimetre ? "mm" : "pixel" };
  const TiffLayout layout = GetLayout(target);
  if (!target.record.empty())
    file.SetSoftware(target.record);
  for (std::size_t page = 0; page < count; ++page)
    file.WritePage(layout, calibration, voxels + page * layout.width * layout.height);
}

class TiffStackSink : public VolumeSink
{
public:
  explicit TiffStackSink(const Target & target)
    : m_Target(target)
    , m_File(Attempt("write", target.output.GetName(), [&] {
      return TiffFile(target.output.GetPath(), GetLayout(target), CountSlices(target));
    }))
  {}

  void WriteSlices(std::size_t /*first*/, std::size_t count, const float * voxels) override
  {
    Attempt("write", m_Target.output.GetName(), [&] { WritePages(m_File, m_Target, 0, count, voxels); });
  }

  void Finish() override {}

private:
  Target m_Target;
  TiffFile m_File;
};

class TiffFolderSink : public VolumeSink
{
public:
  explicit TiffFolderSink(Target target)
    : m_Target(std::move(target))
  {}

  void WriteSlices(std::size_t first, std::size_t count, const float * voxels) override
  {
    const TiffLayout layout = GetLayout(m_Target);
    const auto write = [&](std::size_t slice) {
      TiffFile file(m_Target.output.GetPath() / GetSliceName(first + slice, CountSlices(m_Target)), layout, 1);
      WritePages(file, m_Target, first + slice, 1, voxels + slice * layout.width * layout.height);
    };
    Attempt("write", m_Target.output.GetName(), [&] { ParallelFor(count, write); });
  }

  void Finish() override {}

private:
  Target m_Target;
};

} // namespace

std::unique_ptr<VolumeSink> MakeTiffStackSink(const VolumeSink::Target & target)
{
  return std::make_unique<TiffStackSink>(target);
}

std::unique_ptr<VolumeSink> MakeTiffFolderSink(const VolumeSink::Target & target)
{
  return std::make_unique<TiffFolderSink>(target);
}

} // namespace lamino
