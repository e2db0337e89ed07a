#include "ConfigAdaptation.h"

#include "laminoError.h"
#include "laminoHDF5.h"
#include "laminoJobOptions.h"
#include "laminoMethod.h"
#include "laminoScanContents.h"
#include "laminoSolverOptions.h"

#include <fmt/core.h>

namespace lamino::app
{
namespace
{

using Keys = std::initializer_list<const char *>;

class Adapter
{
public:
  Adapter(const Settings & file, const Settings::Values & given, const std::string & fileName)
    : m_File(file)
    , m_Given(given)
    , m_FileName(fileName)
  {}

  Adaptation Run()
  {
    if (IsGiven({ "angles", "angles-path", "angle-range" }))
      DropAngles();
    if (IsGiven({ "line-integrals", "transmission" }))
      Drop({ "line-integrals", "transmission", "flats", "flats-after", "darks" });
    if (IsGiven({ "line-integrals" }))
      Drop({ "air-columns" });
    if (IsGiven({ "flats", "flats-after", "darks" }))
      Drop({ "line-integrals", "transmission" });
    if (IsGiven({ "shifts" }))
      Drop({ "found-shifts" });
    if (IsGiven({ "level" }))
      DropLevel();
    if (IsGiven({ "algorithm" }))
      ChangeAlgorithm(m_Given.at("algorithm"));
    if (std::error_code ignored; IsGiven({ "scan" }) && !Get("scan").empty() && Get("scan") != m_Given.at("scan") &&
                                 !std::filesystem::equivalent(Get("scan"), m_Given.at("scan"), ignored) &&
                                 Get("scan") != std::filesystem::absolute(m_Given.at("scan")))
      ChangeScan();
    else if (!m_File.found.empty())
      KeepFindings();
    else if (PredatesStatements())
      // Its centre, rows and lengths refer to the frames as stored, in the beam and the unit that it names.
      m_Result.added["ignore"] =
        std::string("flips,translations,distances") + (m_File.hasDerivedPixelSize ? "" : ",pixel-size");
    return m_Result;
  }

private:
  bool IsGiven(Keys keys) const
  {
    return std::ranges::any_of(keys, [&](const char * key) { return m_Given.contains(key); });
  }

  /** The file's setting, or empty. */
  std::string Get(const char * key) const
  {
    const auto found = m_File.values.find(key);
    return found != m_File.values.end() && !m_Result.dropped.contains(key) ? found->second : "";
  }

  /** The command line's, or else the file's. */
  std::string GetInForce(const char * key) const { return IsGiven({ key }) ? m_Given.at(key) : Get(key); }

  /** Whether it is a record from 0.1.0. Later ones say what they ignored. */
  bool PredatesStatements() const
  {
    return !Get("version").empty() && !Get("view-step").empty() && Get("ignore").empty();
  }

  void Drop(Keys keys) { m_Result.dropped.insert(keys.begin(), keys.end()); }

  bool WasFound(const std::string & name) const
  {
    const auto names = SplitList(m_File.found);
    return std::ranges::count(names, name) > 0;
  }

  /** The new record still says what was found, unless the command line gives that. */
  void KeepFindings()
  {
    static const std::map<std::string, const char *> givers{ { "center", "center" },
                                                             { "axis", "center" },
                                                             { "motion", "shifts" },
                                                             { "level", "rotate" },
                                                             { "offset", "offset" } };
    std::vector<std::string> kept;
    for (const auto & [name, option] : givers)
      if (WasFound(name) && !IsGiven({ option }))
        kept.push_back(name);
    if (!kept.empty())
      m_Result.added["found"] = fmt::format("{}", fmt::join(kept, ","));
  }

  /** The rotation stays, for its turn about z. */
  void DropLevel()
  {
    if (WasFound("offset"))
      Drop({ "offset" });
    Drop({ "found-depth" });
  }

  /** These only make sense together. */
  void DropAngles()
  {
    Drop({ "angles", "angles-column", "angles-path", "angle-range", "endpoint", "radians", "degrees" });
  }

  void ChangeAlgorithm(const std::string & name)
  {
    const auto before = GetAlgorithmsByName().find(Get("algorithm"));
    if (IterationOptions unused; name == "fbp")
      for (const Option & option : ListOptions(unused))
        m_Result.dropped.insert(option.name);
    else
      Drop({ "filter", "rays-per-voxel" });
    if (before == GetAlgorithmsByName().end() || before->first == name)
      return;
    if (const auto now = GetAlgorithmsByName().find(name);
        now != GetAlgorithmsByName().end() && !GetRegistry<SolverKind>().at(now->second).keepsToBounds)
      Drop({ "min", "max" });
    // A record also holds the count that was only its solver's default.
    SolverOptions defaults;
    defaults.algorithm = before->second;
    if (Get("iterations") == std::to_string(defaults.CountIterations()))
      Drop({ "iterations" });
  }

  void ChangeScan()
  {
    ScanOptions options;
    options.path = m_Given.at("scan");
    for (const char * key : { "data-path", "key-path", "angles-path" })
      if (!HDF5Object::IsFile(options.path) || !HDF5Object::OpenFile(options.path).Has(Get(key)))
        m_Result.dropped.insert(key);
    options.dataPath = GetInForce("data-path");
    options.keyPath = GetInForce("key-path");
    options.ignored = { Statement::Flips };
    const ScanContents own = OpenScanContents(options);
    if (!own.flats.empty() || IsGiven({ "flats" }))
      Drop({ "flats", "flats-after" });
    if (!own.darks.indices.empty())
      Drop({ "darks" });
    if (own.readAngles)
      UseOwnAngles();
    if (own.pixelSize && !Get("pixel-size").empty())
      Drop({ "pixel-size" });
    if (own.instrument.sourceDistance && own.instrument.detectorDistance &&
        !IsGiven({ "source-to-axis", "source-to-detector" }))
      Drop({ "source-to-axis", "source-to-detector" });
    if (own.instrument.energy)
      Drop({ "energy" });
    if (own.instrument.detectorDistance || own.instrument.effectiveDistance)
      Drop({ "propagation-distance" });
    for (const char * key : { "initial", "volume-mask", "sinogram-mask", "shifts" })
      if (!Get(key).empty() && !IsGiven({ key }))
      {
        m_Result.warnings.push_back(
          fmt::format("The --{} of '{}' belongs to another scan, and is not used.", key, m_FileName));
        Drop({ key });
      }
    Drop({ "found-shifts" });
    if (WasFound("motion") && !IsGiven({ "shifts" }))
      m_Result.added["motion"] = "true";
    if (WasFound("level") && !IsGiven({ "rotate" }))
      m_Result.added["level"] = "true";
    DropLevel();
    ReopenAxis();
  }

  void UseOwnAngles()
  {
    if (!Get("vectors").empty() && !IsGiven({ "vectors", "tilt" }))
      Fail(fmt::format(
        "The vectors in '{}' are those of another scan, and this one has its own angles. Give --vectors or --tilt.",
        m_FileName));
    if (!IsGiven({ "vectors" }))
      Drop({ "vectors", "vectors-beam" });
    if ((Get("angles") + Get("angle-range")).empty())
      return;
    DropAngles();
    if (Get("reverse-angles") == "true" && !IsGiven({ "reverse-angles" }))
      m_Result.warnings.push_back(
        fmt::format("This scan's own angles are reversed, because '{}' says so of other ones.", m_FileName));
  }

  /** What was found in one scan is found again in another. The first one's tilt and roll are where that starts. */
  void ReopenAxis()
  {
    if (IsGiven({ "center" }) || Get("center").empty() || !GetInForce("vectors").empty())
      return;
    if (WasFound("center") || WasFound("axis"))
      Drop({ "center" });
    if (WasFound("axis") && !IsGiven({ "tilt", "roll" }))
      m_Result.added["align"] = "true";
    if (PredatesStatements())
      m_Result.warnings.push_back(
        fmt::format("The centre of {} in '{}' is that of another scan. To find this one's, give --center auto.",
                    Get("center"), m_FileName));
  }

  const Settings & m_File;
  const Settings::Values & m_Given;
  const std::string & m_FileName;
  Adaptation m_Result;
};

} // namespace

Adaptation Adapt(const Settings & file, const Settings::Values & given, const std::string & fileName)
{
  return Adapter(file, given, fileName).Run();
}

} // namespace lamino::app
