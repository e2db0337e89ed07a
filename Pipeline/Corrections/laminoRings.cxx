#include "laminoCorrection.h"
#include "laminoStripeModel.h"

namespace lamino
{
namespace
{

OptionTable ListOptions(CorrectionOptions & options)
{
  static const std::map<std::string, RingMethod> methods{ { "mean", RingMethod::Mean }, { "sort", RingMethod::Sort } };
  const auto parse = [&](const std::string & name) {
    // The bare option gives an empty name, and "rings = true" in a file gives "true".
    if (const auto method = methods.find(name.empty() || name == "true" ? "sort" : name); method != methods.end())
      options.rings = method->second;
    else if (name != "none" && name != "false")
      Fail("'" + name + "' is not sort, mean or none");
  };
  const auto record = [&](Record & text, const char * name) {
    text.Add(name, options.rings ? FindName(methods, *options.rings) : "none");
  };
  return {
    { "rings", "[METHOD]", "Remove rings: sort, which the bare option means, mean or none", "none", { parse, record } }
  };
}

void AddNeeds(const CorrectionSizes & sizes, CorrectionNeeds & needs)
{
  constexpr std::size_t profiles = StripeProfiles::Count + 2;
  const std::size_t frame = sizes.frameBytes;
  const std::size_t room = RingRemovalImageFilter::GetRoom(sizes.device);
  const std::size_t kept = (sizes.stack[2] + 2) * frame;
  needs.device += frame + (kept <= room ? kept + sizes.batchBytes : 0);
  needs.deviceAtFirst +=
    sizes.batchBytes + profiles * frame + std::max(profiles * frame, std::min(kept, room + 2 * frame));
  needs.largestBuffer = std::max(needs.largestBuffer, profiles * frame);
  needs.host += (profiles + 4) * frame;
}

Correction Make(const CorrectedScan & scan)
{
  const auto method = scan.GetCorrectionOptions().rings;
  if (!method)
    return {};
  const auto filter = RingRemovalImageFilter::New();
  filter->SetMethod(*method);
  filter->InPlaceOn();
  Correction rings{ filter, { { scan.GetScan().GetStoredSize()[0], 0 } } };
  rings.hasOwnPass = rings.onlyRemovesBlemishes = true;
  rings.addNeeds = AddNeeds;
  rings.report = [filter](BadPixelReport & report) { report.rings = filter->GetReport(); };
  return rings;
}

const Registration<CorrectionKind> Kind({ 20 }, { ListOptions, Make });

} // namespace

} // namespace lamino
