#include "laminoOmeXml.h"

#include "laminoAttempt.h"
#include "laminoFileNames.h"
#include "laminoText.h"
#include "laminoTiffFile.h"

#include <expat.h>
#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace fs = std::filesystem;

namespace lamino
{
namespace
{

struct Element
{
  std::string Get(const std::string & key, const std::string & otherwise = {}) const
  {
    const auto found = attributes.find(key);
    return found != attributes.end() ? found->second : otherwise;
  }

  double GetNumber(const std::string & key, double otherwise) const
  {
    return ParseLeadingNumber(Get(key)).first.value_or(otherwise);
  }

  std::size_t GetCount(const std::string & key, std::size_t otherwise) const
  {
    const double count = GetNumber(key, static_cast<double>(otherwise));
    if (!(count >= 0 && count < 0x1p31))
      Fail(fmt::format("its OME-XML has a {} of {}.", key, count));
    return static_cast<std::size_t>(count);
  }

  /** Without its namespace. */
  std::string name;
  std::map<std::string, std::string> attributes;
  /** What comes before its first child. */
  std::string text;
};

/** In the order of their start tags. */
using Elements = std::vector<Element>;

std::optional<Elements> ParseAs(const std::string & xml, const char * encoding)
{
  struct State
  {
    Elements elements;
    bool takesText = false;
  } state;
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(encoding), XML_ParserFree);
  XML_SetUserData(parser.get(), &state);
  const auto start = [](void * data, const char * name, const char ** attributes) {
    State & own = *static_cast<State *>(data);
    Element & element = own.elements.emplace_back();
    element.name = std::string_view(name).substr(std::string_view(name).rfind(':') + 1);
    for (; *attributes != nullptr; attributes += 2)
      element.attributes[attributes[0]] = attributes[1];
    own.takesText = true;
  };
  XML_SetElementHandler(parser.get(), start,
                        [](void * data, const char *) { static_cast<State *>(data)->takesText = false; });
  XML_SetCharacterDataHandler(parser.get(), [](void * data, const char * text, int length) {
    if (State & own = *static_cast<State *>(data); own.takesText)
      own.elements.back().text.append(text, length);
  });
  if (XML_Parse(parser.get(), xml.data(), static_cast<int>(xml.size()), 1) != XML_STATUS_OK)
    return std::nullopt;
  return std::move(state.elements);
}

Elements Parse(const std::string & xml)
{
  // Some programs write the µ of µm in Latin-1, whatever they declare.
  for (const char * encoding : { "UTF-8", "ISO-8859-1" })
    if (auto elements = ParseAs(xml, encoding))
      return std::move(*elements);
  Fail("its OME-XML is damaged.");
}

const Element * Find(const Elements & elements, const std::string & name)
{
  const auto found = std::ranges::find_if(elements, [&](const Element & each) { return each.name == name; });
  return found != elements.end() ? &*found : nullptr;
}

/** The planes that a TiffData element puts into a file of so many `pages`. */
void AddPlanes(const Element & pixels,
               std::size_t samples,
               const Element & data,
               std::size_t pages,
               std::vector<PlanePlace> & planes)
{
  std::string order = pixels.Get("DimensionOrder", "XYCZT");
  if (const std::string all = "XYCZT"; !std::ranges::is_permutation(order, all))
    Fail(fmt::format("its OME-XML has the dimension order '{}'.", order));
  std::erase_if(order, [](char axis) { return axis == 'X' || axis == 'Y'; });
  std::map<char, std::size_t> size;
  std::map<char, std::size_t> at;
  for (const char axis : order)
  {
    size[axis] = std::max<std::size_t>(pixels.GetCount(std::string("Size") + axis, 1) / (axis == 'C' ? samples : 1), 1);
    at[axis] = data.GetCount(std::string("First") + axis, 0);
  }
  const std::size_t first = data.GetCount("IFD", 0);
  const std::size_t count =
    data.GetCount("PlaneCount", data.GetCount("NumPlanes", data.Get("IFD").empty() ? pages : 1));
  for (std::size_t page = first; page < first + count && at[order[2]] < size[order[2]]; ++page)
  {
    if (page >= pages)
      Fail(fmt::format("its OME-XML lists more pages than the {} that it has.", pages));
    planes.push_back({ page, at['Z'], at['C'], at['T'] });
    for (std::size_t axis = 0; ++at[order[axis]] == size[order[axis]] && axis < 2; ++axis)
      at[order[axis]] = 0;
  }
}

/** OME folds further axes, such as angles or tiles, into its own. */
void VerifyNoFoldedAxis(const Elements & elements, const OmeXml::Image & image)
{
  for (auto element = elements.begin(); element != elements.end(); ++element)
    if (element->name == "ModuloAlongZ" || element->name == "ModuloAlongT")
    {
      const auto labels =
        std::find_if(element + 1, elements.end(), [](const Element & each) { return each.name != "Label"; }) -
        (element + 1);
      const double steps =
        (element->GetNumber("End", 0) - element->GetNumber("Start", 0)) / element->GetNumber("Step", 1);
      const double count = labels > 0 ? static_cast<double>(labels) : std::round(steps) + 1;
      if (count > 1 && count < static_cast<double>(element->name.back() == 'Z' ? image.slices : image.times))
        Fail(fmt::format("it has the further axis '{}', but the limit is one stack. Save each by itself.",
                         element->Get("Type")));
    }
}

} // namespace

bool OmeXml::IsIn(const std::string & description)
{
  const std::size_t start = description.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return start != std::string::npos && description[start] == '<' &&
         (description.contains("<OME") || description.contains(":OME "));
}

OmeXml::OmeXml(const std::string & description, const fs::path & path, std::size_t pages)
{
  Elements elements = Parse(description.substr(description.find('<')));
  const std::string uuid = elements.front().Get("UUID");
  if (const Element * link = Find(elements, "BinaryOnly"))
  {
    const fs::path other = path.parent_path() / link->Get("MetadataFile");
    // One page by itself needs no order.
    if (pages == 1 && !fs::exists(other))
      return;
    companion = other;
    elements = Attempt("read its OME-XML in", other, [&] {
      return Parse(HasTiffName(other) ? TiffFile(other).GetDescription() : ReadTextFile(other));
    });
  }
  // A file that has been renamed is known by its UUID, or by being the only one.
  std::set<std::string> files;
  for (const Element & element : elements)
    if (element.name == "UUID")
      files.insert(element.Get("FileName", element.text));
  const auto isThisFile = [&](const Element & reference) {
    return files.size() == 1 ||
           (uuid.empty() ? reference.Get("FileName") == path.filename() : reference.text.contains(uuid));
  };

  const Element * pixels = nullptr;
  const Element * listed = nullptr;
  std::size_t samples = 1;
  std::size_t number = 0;
  std::string lastRemark;
  for (auto element = elements.begin(); element != elements.end(); ++element)
  {
    if (element->name == "Image" || element->name == "Description")
      lastRemark = element->text;
    else if (element->name == "Pixels")
      std::tie(pixels, samples, number) = std::tuple(&*element, 1, number + 1);
    else if (element->name == "Channel")
      samples = std::max<std::size_t>(element->GetCount("SamplesPerPixel", 1), 1);
    const bool isData =
      element->name == "TiffData" || (element->name == "MetadataOnly" && Find(elements, "TiffData") == nullptr);
    const auto next = element + 1;
    if (!isData || pixels == nullptr || (next != elements.end() && next->name == "UUID" && !isThisFile(*next)))
      continue;
    for (std::size_t axis = 0; axis < 3 && listed == nullptr; ++axis)
    {
      const std::string key = std::string("PhysicalSize") + "XYZ"[axis];
      pixelSize[axis] = pixels->GetNumber(key, 0);
      units[axis] = pixels->Get(key + "Unit", "um");
      remark = lastRemark;
    }
    if (std::exchange(listed, pixels) != pixels)
      images.push_back({ number, pixels->GetCount("SizeZ", 1), pixels->GetCount("SizeT", 1), {} });
    AddPlanes(*pixels, samples, *element, pages, images.back().planes);
  }
  if (!images.empty())
    VerifyNoFoldedAxis(elements, images.front());
}

} // namespace lamino
