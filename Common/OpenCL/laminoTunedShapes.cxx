#include "laminoDeviceInfo.h"

#include "laminoBinaryCache.h"
#include "laminoError.h"

#include <fmt/format.h>

namespace lamino
{
namespace
{

BinaryCacheEntry LocateTunedShapes(const std::string & device)
{
  // A name means a shape for one kernel, whose rules may change.
  return BinaryCacheEntry(fmt::format("work-group shapes\n{}\n{}", LAMINO_VERSION, device));
}

} // namespace

TunedShapes LoadTunedShapes(const std::string & device)
{
  std::istringstream text(LocateTunedShapes(device).Load());
  text.imbue(std::locale::classic());
  TunedShapes shapes;
  WorkShape shape{};
  for (std::string name; text >> name >> shape[0] >> shape[1] >> shape[2];)
    shapes[name] = shape;
  return shapes;
}

void StoreTunedShapes(const std::string & device, const TunedShapes & shapes)
{
  std::string text = "\n";
  for (const auto & [name, shape] : shapes)
    text += fmt::format("{} {}\n", name, fmt::join(shape, " "));
  LocateTunedShapes(device).Store(text);
  if (LocateTunedShapes(device).Load() != text)
    Fail(
      "Cannot store the work-group shapes in the kernel cache. Set LAMINO_CACHE_DIR to a folder that can be written.");
}

} // namespace lamino
