#include "laminoFileFiltering.h"

#include "laminoError.h"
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

void FilterFile(const ImageFile & input,
                const NeighborhoodOperation & operation,
                const Device::Pointer & device,
                PendingOutput & output,
                const ProgressCallback & progress)
{
  // The input, the output and one channel of each are in memory together.
  if (const double limit = static_cast<double>(GetHostMemory()) / 3; static_cast<double>(input.GetBytes()) > limit)
    Fail(fmt::format("The pixels of '{}' take {}, past the limit of {}, a third of this machine's memory.",
                     input.GetFileName(), FormatBytes(static_cast<double>(input.GetBytes())), FormatBytes(limit)));
  const std::size_t channels = input.GetChannels();
  const std::size_t bytes = operation.input.bytes;
  const std::size_t count = input.GetBytes() / channels / bytes;
  const Box whole{ {}, input.GetSize() };
  const NeighborhoodJob job(operation, whole.size);
  const auto parts = job.Split(device->GetInfo(), whole);

  Bytes pixels(new char[input.GetBytes()]);
  input.Read(pixels.get());
  const Bytes separated(new char[channels > 1 ? count * bytes : 0]);
  Bytes filtered(new char[count * bytes]);
  const char * source = channels > 1 ? separated.get() : pixels.get();
  const auto read = [&](const Box & box) { return Upload(device, source, box.In(whole, bytes)); };
  for (std::size_t channel = 0; channel < channels; ++channel)
  {
    if (channels > 1)
      CopyStrided(&pixels[channel * bytes], channels * bytes, separated.get(), bytes, count, bytes);
    for (std::size_t part = 0; part < parts.size(); ++part)
    {
      Download(job.Run(read, parts[part]), filtered.get(), parts[part].In(whole, bytes));
      if (progress)
        progress(static_cast<double>(channel * parts.size() + part + 1) / static_cast<double>(channels * parts.size()));
    }
    if (channels > 1)
      CopyStrided(filtered.get(), bytes, &pixels[channel * bytes], channels * bytes, count, bytes);
  }
  input.WriteLikeThis(output, channels > 1 ? pixels.get() : filtered.get());
  if (progress)
    progress(1);
  output.Commit();
}

} // namespace lamino
