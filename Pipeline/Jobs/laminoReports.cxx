#include "laminoReports.h"

#include "laminoRecord.h"
#include "laminoScanContents.h"
#include "laminoScanSurvey.h"
#include "laminoShifts.h"

namespace lamino
{

namespace
{

Json DescribeAngles(const std::vector<double> & radians)
{
  if (radians.empty())
    return nullptr;
  const auto [lowest, highest] = std::ranges::minmax_element(radians);
  return { { "count", radians.size() },
           { "first", ToRoundDegrees(radians.front()) },
           { "last", ToRoundDegrees(radians.back()) },
           { "min", ToRoundDegrees(*lowest) },
           { "max", ToRoundDegrees(*highest) },
           { "step", ToRoundDegrees((*highest - *lowest) / std::max(static_cast<double>(radians.size()) - 1, 1.0)) } };
}

} // namespace

Json Describe(const Scan & scan, const Spelling & spell)
{
  ScanSurvey survey(scan);
  std::ranges::transform(survey.notes, survey.notes.begin(), spell);
  const ScanContents & contents = scan.GetContents();
  const auto size = scan.GetRegion().GetSize();
  const auto levels = [](const ScanSurvey::Levels & found) {
    return std::isnan(found.mean) ? Json()
                                  : Json{ { "min", found.lowest }, { "mean", found.mean }, { "max", found.highest } };
  };
  return {
    { "format", contents.format },
    { "views", size[2] },
    { "flats", scan.GetFlatTimes().size() },
    { "flat_sets", contents.flats.size() },
    { "darks", contents.darks.indices.size() },
    { "ignored", contents.ignoredFrames },
    { "width", size[0] },
    { "height", size[1] },
    { "type", scan.GetPixelType().GetName() },
    { "angles", DescribeAngles(survey.angles) },
    { "pixel_size", scan.GetPixelSize() ? Json(*scan.GetPixelSize()) : Json() },
    { "pixel_height", scan.GetPixelSize() ? Json(scan.GetSpacing()[1]) : Json() },
    { "levels",
      { { "views", levels(survey.views) }, { "flats", levels(survey.flats) }, { "darks", levels(survey.darks) } } },
    { "notes", survey.notes }
  };
}

Json Describe(const MosaicReport & report, const Spelling & spell)
{
  Json json;
  for (const auto & tile : report.tiles)
  {
    json["positions"].push_back(tile.position);
    auto & uncertainties = json["uncertainties"].emplace_back();
    for (const auto & uncertainty : tile.uncertainty)
      uncertainties.push_back(uncertainty ? Json(*uncertainty) : nullptr);
    json["value_offsets"].push_back(tile.valueOffset);
  }
  json["reference"] = report.reference;
  json["size"] = report.size;
  json["warnings"] = Json::array();
  for (const std::string & warning : report.warnings)
    json["warnings"].push_back(spell(warning));
  return json;
}

Json Describe(const Alignment & found)
{
  Json json;
  const auto add = [&](const std::string & key, const Estimate & estimate, bool isAngle) {
    const auto show = [&](double value) { return isAngle ? ToRoundDegrees(value) : value; };
    json[key] = show(estimate.value);
    json[key + "_uncertainty"] = estimate.uncertainty ? Json(show(*estimate.uncertainty)) : nullptr;
  };
  add("center", found.center, false);
  add("tilt", found.tilt, true);
  add("roll", found.roll, true);
  if (!found.shifts.empty())
  {
    json["shifts_rms"] = GetRms(found.shifts);
    for (const auto & uncertainty : found.shiftUncertainty)
      json["shifts_uncertainty"].push_back(uncertainty ? Json(*uncertainty) : nullptr);
  }
  if (const auto & plane = found.plane)
  {
    add("rotate_x", plane->rotateX, true);
    add("rotate_y", plane->rotateY, true);
    json["height"] = plane->height;
    json["thickness"] = plane->thickness;
  }
  return json;
}

std::string ToText(const Json & json)
{
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

} // namespace lamino
