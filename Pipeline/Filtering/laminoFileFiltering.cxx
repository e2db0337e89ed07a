#include "laminoFileFiltering.h"

#include "laminoError.h"
#include "laminoFileNames.h"
#include "laminoHost.h"
#include "laminoStridedCopy.h"
#include "laminoTransfer.h"

#include <fmt/core.h>

namespace lamino
{
namespace
{

/** Unlike a vector's, its bytes are not touched before they are needed. */
using Bytes = std::unique_ptr<char[]>;

} // namespace

void FilterPixels(const void * source,
                  void * target,
                  const Extent & size,
                  std::size_t channels,
                  const NeighborhoodOperation & operation,
                  const Device::Pointer & device,
                  const ProgressCallback & progress)
{
  const std::size_t inBytes = operation.input.bytes;
  const std::size_t outBytes = operation.output.bytes;
  const std::size_t count = size[0] * size[1] * size[2];
  const Box whole{ {}, size };
  const NeighborhoodJob job(operation, size);
  const auto parts = job.Split(device->GetInfo(), whole);

  const Bytes separated(channels > 1 ? new char[count * inBytes] : nullptr);
  const Bytes filtered(channels > 1 ? new char[count * outBytes] : nullptr);
  const auto read = [&](const Box & box) {
    return Upload(device, separated ? separated.get() : source, box.In(whole, inBytes));
  };
  for (std::size_t channel = 0; channel < channels; ++channel)
  {
    if (separated)
      CopyStrided(static_cast<const char *>(source) + channel * inBytes, channels * inBytes, separated.get(), inBytes,
                  count, inBytes);
    for (std::size_t part = 0; part < parts.size(); ++part)
    {
      Download(job.Run(read, parts[part]), filtered ? filtered.get() : target, parts[part].In(whole, outBytes));
      if (progress)
        progress(static_cast<double>(channel * parts.size() + part + 1) / static_cast<double>(channels * parts.size()));
    }
    if (filtered)
      CopyStrided(filtered.get(), outBytes, static_cast<char *>(target) + channel * outBytes, channels * outBytes,
                  count, outBytes);
  }
}

PendingOutput PrepareFilteredFile(const ImageFile & input, const std::string & output, bool overwrite)
{
  ImageFile::VerifyOutputName(output);
  VerifyNotAnInput(output, input.ListFiles());
  return { output, overwrite, static_cast<double>(input.GetBytes()) };
}

void FilterFile(const ImageFile & input,
                const NeighborhoodOperation & operation,
                const Device::Pointer & device,
                PendingOutput & output,
                const ProgressCallback & progress)
{
  // The input, the output and one channel of each are in memory together.
  if (const double limit = static_cast<double>(GetHostMemory()) / 3; static_cast<double>(input.GetBytes()) > limit)
    throw OutOfMemory(fmt::format("The pixels of '{}' take {}, past the limit of {}, a third of this machine's memory.",
                                  input.GetFileName(), FormatBytes(static_cast<double>(input.GetBytes())),
                                  FormatBytes(limit)));
  const Bytes pixels(new char[input.GetBytes()]);
  input.Read(pixels.get());
  const Bytes filtered(input.GetChannels() > 1 ? nullptr : new char[input.GetBytes()]);
  char * target = filtered ? filtered.get() : pixels.get();
  FilterPixels(pixels.get(), target, input.GetSize(), input.GetChannels(), operation, device, progress);
  input.WriteLikeThis(output, target);
  if (progress)
    progress(1);
  output.Commit();
}

} // namespace lamino
