#include "Binding.h"

#include <hdf5.h>
#include <itkMultiThreaderBase.h>
#include <regex>

namespace lamino::python
{
namespace
{

/** An option's name, value, help and default, and whether it is required. */
using Description = std::tuple<std::string, std::string, std::string, std::string, bool>;

std::map<std::string, std::vector<Description>> & GetPublished()
{
  static std::map<std::string, std::vector<Description>> published;
  return published;
}

/** File names in a message need not be UTF-8. */
nb::object ToMessage(const char * description)
{
  const std::string text = SpellKeywords(description);
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

void Translate(const std::exception_ptr & failure, void * /*payload*/)
try
{
  std::rethrow_exception(failure);
}
catch (const FileError & error)
{
  const nb::object message = ToMessage(error.GetDescription());
  PyErr_SetObject(PyExc_OSError, (error.code != 0 ? nb::make_tuple(error.code, message) : message).ptr());
}
catch (const OutOfMemory & error)
{
  PyErr_SetObject(PyExc_MemoryError, ToMessage(error.GetDescription()).ptr());
}
catch (const itk::ExceptionObject & error)
{
  PyErr_SetObject(PyExc_ValueError, ToMessage(error.GetDescription()).ptr());
}
catch (const std::system_error & error)
{
  PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), ToMessage(error.what())).ptr());
}

} // namespace

std::string SpellKeywords(const std::string & message)
{
  static const std::regex name("`[a-z-]+`");
  std::string spelt = message;
  for (std::sregex_iterator match(message.begin(), message.end(), name); match != std::sregex_iterator(); ++match)
    std::replace(spelt.begin() + match->position(), spelt.begin() + match->position() + match->length(), '-', '_');
  static const std::regex size("`size`");
  return std::regex_replace(spelt, size, "`shape`");
}

void Parse(const OptionTable & table, const Texts & texts)
{
  for (const Option & option : table)
    if (const auto given = texts.find(option.name); given != texts.end())
      try
      {
        std::ranges::for_each(given->second, option.binding.parse);
      }
      catch (const itk::ExceptionObject & error)
      {
        Fail(fmt::format("`{}`: {}.", option.name, error.GetDescription()));
      }
}

void Publish(const std::string & function, const OptionTable & table)
{
  auto & descriptions = GetPublished()[function];
  for (const Option & option : table)
    if (!option.help.empty())
      descriptions.emplace_back(option.name, option.value, option.help, option.byDefault,
                                option.need != Option::Need::Optional);
}

} // namespace lamino::python

NB_MODULE(_core, module)
{
  using namespace lamino::python;
  // As in the command's main().
  H5dont_atexit();
  itk::MultiThreaderBase::SetGlobalDefaultThreader(itk::MultiThreaderBase::ThreaderEnum::Platform);
  nb::register_exception_translator(Translate);
  // Programs often keep an operator or a device array until they end.
  nb::set_leak_warnings(false);
  BindArrays(module);
  BindDevices(module);
  BindFilters(module);
  BindJobs(module);
  BindProjector(module);
  module.attr("version") = LAMINO_VERSION;
  module.def("list_options", [](const std::string & function) { return GetPublished().at(function); });
}
