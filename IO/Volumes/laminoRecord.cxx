#include "laminoRecord.h"

#include "laminoArithmetic.h"
#include "laminoAttempt.h"
#include "laminoDataExchange.h"
#include "laminoFileNames.h"
#include "laminoFileSeries.h"
#include "laminoImageFile.h"
#include "laminoLoan.h"
#include "laminoText.h"
#include "laminoTiffFile.h"

#include <itkMetaDataObject.h>
#include <itksys/SystemTools.hxx>
#include <nifti1_io.h>

#include <cstring>
#include <regex>
#include <toml++/toml.h>

namespace lamino
{
namespace
{

constexpr std::string_view RecordStart = "# LaminoCL";

std::string Quote(const std::string & text)
{
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

std::string GetFieldName(std::size_t index)
{
  return fmt::format("{}_{:03}", RecordName, index);
}

std::string ReadFromNifti(const std::string & fileName)
{
  const std::unique_ptr<nifti_image, decltype(&nifti_image_free)> header(nifti_image_read(fileName.c_str(), 0),
                                                                         nifti_image_free);
  if (!header || header->num_ext == 0)
    return {};
  // An extension's size counts its two leading integers.
  const nifti1_extension & extension = header->ext_list[0];
  return { extension.edata, strnlen(extension.edata, extension.esize - 8) };
}

std::string ReadAnyText(const std::string & fileName)
{
  if (const bool isFolder = std::filesystem::is_directory(fileName); isFolder || HasTiffName(fileName))
    return Attempt("read", fileName, [&] {
      return TiffFile(isFolder ? FileSeries::Find(fileName).files[0].string() : fileName).GetSoftware();
    });
  if (HasHDF5Name(fileName))
  {
    const auto volume = HDF5Object::OpenFile(fileName).FindDataset(exchange::Data);
    return volume ? volume->GetTextAttribute(RecordName) : "";
  }
  const ImageFile image(fileName);
  if (GetExtension(fileName) == ".nii")
    return ReadFromNifti(fileName);
  std::string record;
  std::string field;
  for (std::size_t index = 0; itk::ExposeMetaData(image.GetFields(), GetFieldName(index), field); ++index)
    record += field;
  return itksys::SystemTools::DecodeURL(record);
}

} // namespace

Record::Record()
  : m_Text(fmt::format("{}\nversion = \"{}\"\n", RecordStart, LAMINO_VERSION))
{}

void Record::Add(const char * key, const std::string & text)
{
  if (!text.empty())
    m_Text += fmt::format("{} = {}\n", key, Quote(text));
}

void Record::Add(const char * key, const std::vector<std::string> & texts)
{
  std::string lines;
  for (const std::string & text : texts)
    lines += fmt::format("  {},\n", Quote(text));
  if (!texts.empty())
    m_Text += fmt::format("{} = [\n{}]\n", key, lines);
}

void Record::Add(const char * key, const std::vector<std::array<double, 2>> & pairs)
{
  std::string lines;
  for (std::size_t index = 0; index < pairs.size(); ++index)
    lines += fmt::format("{} [{}],", index % 5 == 0 ? "\n " : "", fmt::join(pairs[index], ", "));
  if (!pairs.empty())
    m_Text += fmt::format("{} = [{}\n]\n", key, lines);
}

void Record::AddPath(const char * key, const std::string & path)
{
  if (path.empty() || path[0] == '~' || path[0] == '/' || path.starts_with(InlineText) || Loan::Find(path))
    return Add(key, path);
  const std::string folder = std::filesystem::current_path();
  // In a pattern, the folder must match only itself.
  Add(key, (std::filesystem::exists(path) ? folder : std::regex_replace(folder, std::regex(R"([*?[{\\])"), "\\$&")) +
             '/' + path);
}

double ToRoundDegrees(double radians)
{
  return std::round(Degrees(radians) * 1e10) / 1e10 + 0;
}

void AddRecordFields(const std::string & record, itk::MetaDataDictionary & fields)
{
  constexpr std::size_t maxLength = 200;
  std::string field;
  std::size_t count = 0;
  for (const char & letter : record)
  {
    const bool isPlain = letter > ' ' && letter <= '~' && letter != '%' && letter != '\\' &&
                         (!field.empty() || (letter != '=' && letter != ':'));
    field += isPlain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    if (letter == '\n' || field.size() >= maxLength || &letter == &record.back())
      itk::EncapsulateMetaData(fields, GetFieldName(count++), std::exchange(field, {}));
  }
}

std::string ReadRecord(const std::string & fileName)
{
  if (const auto loan = Loan::Find(fileName); loan && !loan->record.empty())
    return loan->record;
  std::string record = ReadAnyText(fileName);
  if (!record.starts_with(RecordStart))
    Fail(fmt::format("'{}' holds no record of how LaminoCL made it.", fileName));
  return record;
}

} // namespace lamino
