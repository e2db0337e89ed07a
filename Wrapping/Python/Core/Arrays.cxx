#include "Binding.h"
#include "laminoHost.h"
#include "laminoLoan.h"
#include "laminoParallel.h"
#include "laminoPreview.h"
#include "laminoTransfer.h"

namespace lamino::python
{
namespace
{

using Stack = nb::ndarray<nb::ro, nb::ndim<3>, nb::device::cpu>;

/** An array whose rows are packed. It needs no GIL. */
class ArrayFrames : public FrameReader
{
public:
  ArrayFrames(Header header, Stack array)
    : FrameReader(std::move(header))
    , m_Array(std::move(array))
  {}

  void Read(const Request & request) const override
  {
    const auto readFrame = [&, width = GetHeader().size[0], stored = GetHeader().type](std::size_t slot) {
      for (long row = request.window.GetIndex(1); row <= request.window.GetUpperIndex()[1]; ++row)
      {
        const auto first = static_cast<long>(request.frames[slot]) * m_Array.stride(0) + row * m_Array.stride(1);
        request.Deliver(slot, { { { 0, row } }, { { width, 1 } } }, stored,
                        static_cast<const char *>(m_Array.data()) + first * static_cast<long>(stored.bytes));
      }
    };
    ParallelFor(request.frames.size(), readFrame);
  }

private:
  Stack m_Array;
};

/** Anything else, such as a dataset. `read` gives a packed block for a range of frames, rows and columns. */
class DatasetFrames : public FrameReader
{
public:
  DatasetFrames(Header header, nb::callable read)
    : FrameReader(std::move(header))
    , m_Read(std::move(read))
  {}

  void Read(const Request & request) const override
  {
    const auto & [frames, window] = std::tie(request.frames, request.window);
    const std::size_t frameBytes = window.GetNumberOfPixels() * GetHeader().type.bytes;
    // A block is a second copy of what it holds.
    const std::size_t longest = std::max<std::size_t>((64U << 20U) / frameBytes, GetHeader().chunkFrames);
    for (std::size_t first = 0, count = 1; first < frames.size(); first += std::exchange(count, 1))
    {
      while (first + count < frames.size() && frames[first + count] == frames[first] + count && count < longest)
        ++count;
      const nb::gil_scoped_acquire acquire;
      const auto block = nb::cast<Source>(
        m_Read(frames[first], count, window.GetIndex(1), window.GetSize(1), window.GetIndex(0), window.GetSize(0)));
      if (block.nbytes() != count * frameBytes)
        Fail(GetHeader().name + " does not have the shape that it states.");
      const nb::gil_scoped_release release;
      ParallelFor(count, [&, area = window](std::size_t index) {
        request.Deliver(first + index, area, GetHeader().type,
                        static_cast<const char *>(block.data()) + index * frameBytes);
      });
    }
  }

private:
  nb::callable m_Read;
};

Loan::Pointer LendFrames(const std::string & role,
                         const nb::object & source,
                         const std::array<std::size_t, 3> & size,
                         const TypeCode & type,
                         std::size_t chunkFrames,
                         const Place & place)
{
  FrameReader::Header header{ "The array `" + role + '`', { { size[0], size[1], size[2] } }, ToPixelType(type), {} };
  header.chunkFrames = chunkFrames;
  Loan loan{};
  if (nb::isinstance<nb::callable>(source))
    loan.frames = std::make_shared<DatasetFrames>(header, nb::borrow<nb::callable>(source));
  else
    loan.frames = std::make_shared<ArrayFrames>(header, nb::cast<Stack>(source));
  auto & [spacing, origin, direction, unit] = loan.calibration;
  std::tie(spacing, origin, direction, unit, loan.record) = place;
  return Loan::Lend(role, std::move(loan));
}

/** `allocate` gets the size and the Place, and keeps the array that it gives. */
Loan::Pointer LendVolume(const nb::callable & allocate)
{
  Loan loan{};
  loan.receive = [allocate](const VolumeHeader & header) {
    const auto & region = header.grid->GetLargestPossibleRegion();
    const nb::gil_scoped_acquire acquire;
    const auto voxels = nb::cast<nb::ndarray<float, nb::c_contig, nb::device::cpu>>(
      allocate(std::array{ region.GetSize(0), region.GetSize(1), region.GetSize(2) }, ToPlace(header)), false);
    if (voxels.size() != region.GetNumberOfPixels())
      Fail("The array for the volume has another size than that.");
    return voxels.data();
  };
  return Loan::Lend("volume", std::move(loan));
}

HeldBuffer UploadArray(const Source & array, const std::string & device)
{
  const nb::gil_scoped_release release;
  return HeldBuffer(Upload(OpenDevices(device)[0], array.data(), ByteBox::Whole(array.nbytes())));
}

void DownloadArray(const HeldBuffer & held, const Target & array)
{
  const nb::gil_scoped_release release;
  const Buffer & buffer = held.Get();
  if (buffer.GetSize() != array.nbytes())
    Fail("The array has another size than the one on the device.");
  if (buffer.GetSize() > 1U << 20U)
    Await(buffer, WatchProgress({}));
  Download(buffer, array.data(), ByteBox::Whole(array.nbytes()));
}

/** `getSlice` gives floats. */
void WritePreview(const std::string & fileName, const std::array<std::size_t, 3> & size, const nb::callable & getSlice)
{
  const auto preview = MakeOrthogonalPreview(fileName, false, { { size[0], size[1], size[2] } });
  for (std::size_t z = 0; z < size[2]; ++z)
    preview->AddSlice(z, nb::cast<nb::ndarray<const float, nb::c_contig>>(getSlice(z)).data());
  preview->Finish();
  preview->Commit();
}

} // namespace

PixelType ToPixelType(const TypeCode & code)
{
  const auto type = PixelType::Find(code.first, code.second == 'f', code.second != 'u');
  if (!type)
    throw nb::type_error("The pixels must be integers or floats.");
  return *type;
}

Place ToPlace(const VolumeHeader & header)
{
  const auto [spacing, origin, direction, unit] = header.GetCalibration();
  return { spacing, origin, direction, unit, header.record };
}

void BindArrays(nb::module_ & module)
{
  nb::class_<HeldBuffer>(module, "Buffer").def("download", DownloadArray, nb::arg("array").noconvert());
  nb::class_<Loan>(module, "Loan").def_ro("name", &Loan::name);
  module.def("upload", UploadArray)
    .def("lend_frames", LendFrames)
    .def("lend_volume", LendVolume)
    .def("write_preview", WritePreview)
    .def("verify_room", [](double bytes) {
      if (bytes > static_cast<double>(GetHostMemory()))
        throw OutOfMemory(fmt::format(
          "The result takes {}, which is more than this machine has. Give `output` for a file.", FormatBytes(bytes)));
    });
}

} // namespace lamino::python
