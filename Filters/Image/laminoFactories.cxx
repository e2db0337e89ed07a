#include "laminoFactories.h"

#include <itkVersion.h>

namespace lamino
{
namespace
{

class Factory : public itk::ObjectFactoryBase
{
public:
  using Pointer = itk::SmartPointer<Factory>;
  itkFactorylessNewMacro(Factory);
  itkTypeMacro(Factory, ObjectFactoryBase);

  const char * GetITKSourceVersion() const override { return ITK_SOURCE_VERSION; }
  const char * GetDescription() const override { return "LaminoCL's image filters"; }
  using ObjectFactoryBase::RegisterOverride;
};

template <typename TInput, typename TOutput = TInput>
void RegisterPixels()
{
  RegisterFactoriesFor<itk::Image<TInput, 2>, itk::Image<TOutput, 2>>();
  RegisterFactoriesFor<itk::Image<TInput, 3>, itk::Image<TOutput, 3>>();
}

} // namespace

void detail::RegisterOverride(const std::type_info & stock,
                              const std::type_info & replacement,
                              itk::CreateObjectFunctionBase * create)
{
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Factory::Pointer factory;
  for (auto * registered : itk::ObjectFactoryBase::GetRegisteredFactories())
    if (auto * ours = dynamic_cast<Factory *>(registered))
      factory = ours;
  if (!factory)
  {
    factory = Factory::New();
    itk::ObjectFactoryBase::RegisterFactory(factory);
  }
  if (!factory->GetEnableFlag(stock.name(), replacement.name()))
    factory->RegisterOverride(stock.name(), replacement.name(), "On OpenCL", true, create);
}

void RegisterFactories()
{
  RegisterPixels<unsigned char>();
  RegisterPixels<signed char>();
  RegisterPixels<unsigned short>();
  RegisterPixels<short>();
  RegisterPixels<unsigned int>();
  RegisterPixels<int>();
  RegisterPixels<float>();
  RegisterPixels<double>();
  RegisterPixels<unsigned char, float>();
  RegisterPixels<unsigned short, float>();
  RegisterPixels<short, float>();
}

} // namespace lamino
