// What HDF5 files state about the motors that carry the sample. docs/scans.md has the conventions.
#include "laminoArithmetic.h"
#include "laminoError.h"
#include "laminoHDF5Instrument.h"
#include "laminoHDF5Storage.h"
#include "laminoText.h"

#include <itkVersor.h>
#include <ranges>

namespace lamino
{
namespace
{

using Path = std::filesystem::path;
using Motor = SampleStage::Motor;
using Mount = SampleStage::Mount;
using Vector = itk::Vector<double, 3>;

/** A member of a chain of transformations. Its vectors are in NeXus's own axes: left, up and downstream. */
struct Link
{
  Path name;
  bool isRotation = false;
  Motor motor;
  Vector vector{ 0.0 };
  /** In millimetres, or NaN if its unit is unknown. */
  Vector offset{ 0.0 };
};

/** Columns count to the left of one who looks downstream, and rows count downwards. */
const Vector Left(std::array{ 1.0, 0.0, 0.0 }.data());
const Vector Up(std::array{ 0.0, 1.0, 0.0 }.data());
const Vector Downstream(std::array{ 0.0, 0.0, 1.0 }.data());

double MeasureSpan(const std::vector<double> & values)
{
  double lowest = NAN;
  double highest = NAN;
  for (const double value : values)
  {
    lowest = std::fmin(lowest, value);
    highest = std::fmax(highest, value);
  }
  return highest > lowest ? highest - lowest : 0;
}

Vector Normalize(const Vector & vector)
{
  return vector / vector.GetNorm();
}

/** Along a, t and z of docs/geometry.md, for an axis of rotation that points along `axis`. */
std::array<double, 3> Resolve(const Vector & vector, const Vector & axis)
{
  const Vector across = Normalize(itk::CrossProduct(axis, Downstream));
  return { vector * across, vector * itk::CrossProduct(axis, across), -(vector * axis) };
}

class StageReader
{
public:
  StageReader(const HDF5ScanParts & parts, const ViewValueReader & readViews)
    : m_Parts(parts)
    , m_ReadViews(readViews)
    , m_Stage(parts.contents.instrument.stage)
  {}

  void ReadDataExchange()
  {
    for (const char * name :
         { "/measurement/instrument/sample_motor_stack/setup/x", "/measurement/instrument/sample_motor_stack/setup/y" })
      if (const auto dataset = m_Parts.FindDataset({ name }))
        Add(ReadTranslation(*dataset), "Data Exchange does not say in which direction");
    if (constexpr const char * type = "/process/acquisition/scan_type"; ReadWord(m_Parts.file, type) == "helical")
    {
      Motor helix;
      helix.dataset = m_Parts.file.OpenDataset(type).GetDescription();
      helix.values = { HUGE_VAL };
      helix.travel = HUGE_VAL;
      Add(helix, "not where it is in each view");
    }
  }

  void ReadTransformations()
  {
    std::vector<Path> members;
    for (const std::string & name : m_Parts.file.List(m_Parts.Find({ "sample/transformations" })))
      members.emplace_back(name);
    std::vector<Link> chain;
    std::string doubt = "the sample's chain of depends_on does not include it";
    try
    {
      chain = ReadChain(FindStart(members));
      AddChain(chain);
    }
    catch (const itk::ExceptionObject & error)
    {
      chain.clear();
      doubt = std::string("its transformations are unclear: ") + error.GetDescription();
      doubt.erase(doubt.find_last_not_of('.') + 1);
      members.insert(members.end(), m_Visited.begin(), m_Visited.end());
    }
    for (const Path & name : std::set(members.begin(), members.end()))
    {
      // An NXlog keeps its values in a dataset of its own.
      const HDF5Object dataset = m_Parts.file.OpenDataset(m_Parts.file.Has(name / "value") ? name / "value" : name);
      const auto isIt = [&](const Link & link) { return m_Parts.file.OpenDataset(link.name).IsSameAs(dataset); };
      const std::string type = dataset.GetTextAttribute("transformation_type");
      const bool isEnd = name.string().size() > 4 && name.string().substr(name.string().size() - 4) == "_end";
      if ((type == "translation" || (type.empty() && FindLengthScale(dataset))) && !isEnd &&
          std::ranges::none_of(chain, isIt))
        Add(ReadTranslation(dataset), doubt);
    }
  }

  /** x_translation and its like. */
  void ReadFields()
  {
    const std::vector<Motor> chained = m_Stage.motors;
    const bool chainMoves = std::ranges::any_of(chained, [](const Motor & motor) { return motor.travel > 0; });
    for (unsigned int axis = 0; axis < 3; ++axis)
    {
      const std::string name = std::string("sample/") + "xyz"[axis] + "_translation";
      const auto dataset = m_Parts.FindDataset({ name.c_str() });
      if (!dataset)
        continue;
      Motor motor = ReadTranslation(*dataset);
      if (std::ranges::any_of(chained, [&](const Motor & other) { return other.values == motor.values; }))
        continue;
      Vector unit(0.0);
      unit[axis] = 1;
      motor.direction = Resolve(ToNexusAxes(unit), m_Upright);
      if (!chained.empty() && (chainMoves || motor.travel == 0))
        Add(motor, "the sample's transformations give other values");
      else if (axis == 2 && !StatesEsrfAxes(m_Parts))
        Add(motor, "the entry does not say whether z is the beam or points up");
      else
        Add(motor,
            dataset->GetTextAttribute("depends_on").empty() ? "" : "its depends_on is not in the sample's chain");
    }
  }

private:
  void Add(Motor motor, const std::string & doubt)
  {
    motor.doubt = motor.doubt.empty() ? doubt : motor.doubt;
    if (!std::ranges::all_of(motor.values, [](double value) { return std::isnan(value); }))
      m_Stage.motors.push_back(std::move(motor));
  }

  Vector ToNexusAxes(const Vector & vector) const
  {
    return StatesEsrfAxes(m_Parts).value_or(false) ? Downstream * vector[0] + Left * vector[1] + Up * vector[2]
                                                   : vector;
  }

  /** Its travel is that of the values, after `scale` has converted them. */
  Motor ReadMotor(const HDF5Object & dataset, const std::optional<double> & scale) const
  {
    Motor motor;
    motor.dataset = dataset.GetDescription();
    try
    {
      motor.values = m_ReadViews(dataset);
    }
    catch (const itk::ExceptionObject &)
    {
      motor.values = ReadNumbers(dataset);
      motor.doubt = "it has no value for each frame or view";
    }
    for (double & value : motor.values)
      value *= scale.value_or(1);
    motor.travel = MeasureSpan(motor.values);
    if (!scale)
    {
      motor.travel = motor.travel > 0 ? HUGE_VAL : 0;
      motor.doubt = "it has no known unit";
    }
    return motor;
  }

  Motor ReadTranslation(const HDF5Object & dataset) const { return ReadMotor(dataset, FindLengthScale(dataset)); }

  /** The path that a depends_on at `name` gives, or empty at the end of a chain. */
  Path Follow(const Path & name, const std::string & target) const
  {
    if (target.empty() || target == ".")
      return {};
    // Some writers leave out the slash before a path from the root.
    const Path near = (name.parent_path() / target).lexically_normal();
    return m_Parts.file.Has(near) || !m_Parts.file.Has("/" + target) ? near : Path("/" + target).lexically_normal();
  }

  Path FindNext(const Path & name) const
  {
    return Follow(name, Trim(m_Parts.file.OpenDataset(name).GetTextAttribute("depends_on")));
  }

  /** The sample names it, or else it is the only member on which none depends. */
  Path FindStart(const std::vector<Path> & members) const
  {
    if (const std::string name = m_Parts.Find({ "sample/depends_on" }); !name.empty())
    {
      const auto texts = ReadTexts(m_Parts.file.OpenDataset(name));
      return Follow(name, texts.empty() ? "" : Trim(texts[0]));
    }
    std::set<Path> starts;
    for (const Path & name : members)
      if (!m_Parts.file.OpenDataset(name).GetTextAttribute("transformation_type").empty())
        starts.insert(name);
    for (const Path & name : members)
      starts.erase(FindNext(name));
    if (starts.size() > 1)
      Fail("no depends_on gives their order");
    return starts.empty() ? Path() : *starts.begin();
  }

  /** From the sample down to the floor. */
  std::vector<Link> ReadChain(const Path & start)
  {
    std::vector<Link> chain;
    for (Path name = start; !name.empty(); name = FindNext(name))
    {
      if (m_Parts.file.Has(name / "value"))
      {
        m_Visited.insert(name);
        Fail(name.string() + " is a log over time");
      }
      const HDF5Object dataset = m_Parts.file.OpenDataset(name);
      if (!m_Visited.insert(name).second)
        Fail(name.string() + " depends on itself");
      const std::string type = dataset.GetTextAttribute("transformation_type");
      if (type == "translation" || type == "rotation")
        chain.push_back(ReadLink(name, dataset, type == "rotation"));
      else if (FindLengthScale(dataset) || ParseAngleUnit(GetUnit(dataset)))
        Fail(name.string() + " has no known transformation_type");
    }
    return chain;
  }

  Link ReadLink(const Path & name, const HDF5Object & dataset, bool isRotation) const
  {
    const std::string unit = GetUnit(dataset);
    const auto angleUnit = unit.empty() ? AngleUnit::Degree : ParseAngleUnit(unit);
    const double toRadians = !angleUnit ? NAN : (*angleUnit == AngleUnit::Radian ? 1 : Radians(1));
    Link link{ name, isRotation, isRotation ? ReadMotor(dataset, toRadians) : ReadTranslation(dataset) };
    const auto & values = link.motor.values;
    if (isRotation && (!link.motor.doubt.empty() || values.empty() ||
                       !std::ranges::all_of(values, [](double value) { return std::isfinite(value); })))
      Fail(name.string() + " gives no angle for each view");
    const auto read = [&](const char * attribute) {
      return ToNexusAxes(Vector(dataset.GetNumbersAttribute<3>(attribute, {}).data()));
    };
    if (!(std::abs(read("vector").GetNorm() - 1) < 0.01))
      Fail(name.string() + " has no vector of length 1");
    link.vector = Normalize(read("vector"));
    const std::string offsetUnit = Trim(dataset.GetTextAttribute("offset_units"));
    if (read("offset").GetNorm() != 0)
      link.offset = read("offset") * ParseLengthUnit(offsetUnit.empty() ? unit : offsetUnit).value_or(NAN);
    return link;
  }

  /** Turns each link's vectors by the rotations below it. The scan's own rotation counts as 0. */
  static void Compose(std::vector<Link> & chain, const Link * turn)
  {
    itk::Versor<double> below;
    for (Link & link : std::views::reverse(chain))
    {
      itk::Versor<double> own;
      if (link.isRotation && &link != turn)
        own.Set(link.vector, link.motor.values[0]);
      link.vector = below.Transform(link.vector);
      link.offset = below.Transform(link.offset);
      below *= own;
    }
  }

  void AddChain(std::vector<Link> chain)
  {
    const Link * turn = nullptr;
    for (const Link & link : chain)
      if (link.isRotation && link.motor.travel > (turn != nullptr ? turn->motor.travel : Radians(1)))
        turn = &link;
    Compose(chain, turn);
    Vector axis = Up;
    if (turn != nullptr)
    {
      if (!(std::abs(turn->vector * Up) > std::abs(turn->vector * Left) + 1e-6))
        Fail(turn->name.string() + " is no upright axis");
      const double sense = turn->vector * Up > 0 ? 1 : -1;
      axis = turn->vector * sense;
      m_Upright = Normalize(axis - Downstream * (axis * Downstream));
      for (const double value : turn->motor.values)
        m_Stage.turns.push_back(sense * value);
    }
    for (const Link & link : chain)
    {
      const Mount mount = turn == nullptr ? Mount::Unstated : (&link < turn ? Mount::OnTop : Mount::Below);
      const auto add = [&](Motor motor, const Vector & vector) {
        motor.mount = mount;
        motor.direction = Resolve(vector, mount == Mount::OnTop ? axis : m_Upright);
        Add(std::move(motor), "");
      };
      if (!link.isRotation)
        add(link.motor, link.vector);
      else if (&link != turn && link.motor.travel > 0)
        Add({ link.motor.dataset, { 0 }, 0, link.motor.travel, {}, mount, {} }, "a second rotation is no shift");
      if (const double length = link.offset.GetNorm(); length != 0)
        add({ link.motor.dataset, { std::isnan(length) ? HUGE_VAL : length }, 0, 0, {}, mount, {} },
            std::isnan(length) ? Up : link.offset / length);
    }
  }

  const HDF5ScanParts & m_Parts;
  const ViewValueReader & m_ReadViews;
  SampleStage & m_Stage;
  /** The axis of rotation as the beam sees it. */
  Vector m_Upright = Up;
  std::set<Path> m_Visited;
};

} // namespace

void AddSampleStage(const HDF5ScanParts & parts, const ViewValueReader & readViews)
{
  StageReader reader(parts, readViews);
  // One damaged statement must not hide the others.
  for (const auto read :
       { &StageReader::ReadTransformations, &StageReader::ReadFields, &StageReader::ReadDataExchange })
    Tolerate(parts.contents.warnings, "Not all of the sample's translations can be read.", [&] { (reader.*read)(); });
}

} // namespace lamino
