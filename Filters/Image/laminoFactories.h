#pragma once

#include "laminoDiscreteGaussianImageFilter.h"
#include "laminoMedianImageFilter.h"

#include <itkDiscreteGaussianImageFilter.h>
#include <itkMedianImageFilter.h>
#include <itkProgressAccumulator.h>

#pragma GCC visibility push(default)
namespace lamino
{

/** Makes New() of itk::MedianImageFilter and itk::DiscreteGaussianImageFilter give filters that run on OpenCL.
 *
 * It covers 2D and 3D images of 8-, 16- and 32-bit integers, float and double, with equal input and output types, and
 * from unsigned char, short and unsigned short to float. RegisterFactoriesFor() adds any other pair. Whatever no device
 * can run is left to ITK. */
void RegisterFactories();

namespace detail
{

/** Registers once, however often it is called. */
void RegisterOverride(const std::type_info & stock,
                      const std::type_info & replacement,
                      itk::CreateObjectFunctionBase * create);

/** A stock filter whose work one of ours does. Its output is a plain image on the host, as unchanged programs expect.
 */
template <typename TStock>
class Override : public TStock
{
public:
  using Self = Override;
  using Pointer = itk::SmartPointer<Self>;
  itkFactorylessNewMacro(Self);

protected:
  using Input = TStock::InputImageType;
  using Output = TStock::OutputImageType;

  void GenerateData() override
  {
    auto * input = const_cast<Input *>(this->GetInput());
    const auto requested = input->GetRequestedRegion();
    try
    {
      return Delegate(this);
    }
    catch (const itk::ProcessAborted &)
    {
      throw;
    }
    catch (const itk::ExceptionObject &)
    {
      // No device, no fp64, no room, or a parameter past our limits. A fault of the program's own shows again below.
    }
    // Our filter has made a request of its own.
    input->SetRequestedRegion(requested);
    input->PropagateRequestedRegion();
    input->UpdateOutputData();
    TStock::GenerateData();
  }

private:
  void Delegate(itk::MedianImageFilter<Input, Output> * stock)
  {
    auto median = MedianImageFilter<Input, Output>::New();
    median->SetRadius(stock->GetRadius());
    Run(*median);
  }

  void Delegate(itk::DiscreteGaussianImageFilter<Input, Output> * stock)
  {
    // A boundary condition is arbitrary C++, so any but the default stays with ITK.
    if (dynamic_cast<itk::ZeroFluxNeumannBoundaryCondition<Input> *>(stock->GetInputBoundaryCondition()) == nullptr ||
        dynamic_cast<itk::ZeroFluxNeumannBoundaryCondition<Output> *>(stock->GetRealBoundaryCondition()) == nullptr)
      return TStock::GenerateData();
    auto gaussian = DiscreteGaussianImageFilter<Input, Output>::New();
    gaussian->SetVariance(stock->GetVariance());
    gaussian->SetMaximumError(stock->GetMaximumError());
    gaussian->SetMaximumKernelWidth(stock->GetMaximumKernelWidth());
    gaussian->SetFilterDimensionality(stock->GetFilterDimensionality());
    gaussian->SetUseImageSpacing(stock->GetUseImageSpacing());
    Run(*gaussian);
  }

  void Run(DeviceImageFilter<Input, Output> & filter)
  {
    auto progress = itk::ProgressAccumulator::New();
    progress->SetMiniPipelineFilter(this);
    progress->RegisterInternalFilter(&filter, 1);
    // The input stays connected, because our taps can reach further than those that ITK made its request for.
    filter.SetInput(this->GetInput());
    filter.GraftOutput(this->GetOutput());
    filter.Update();
    this->GraftOutput(filter.GetOutput());
  }
};

template <typename TStock>
void RegisterOverride()
{
  RegisterOverride(typeid(TStock), typeid(Override<TStock>), itk::CreateObjectFunction<Override<TStock>>::New());
}

} // namespace detail

/** RegisterFactories() for one pair of image types. */
template <typename TInputImage, typename TOutputImage = TInputImage>
void RegisterFactoriesFor()
{
  detail::RegisterOverride<itk::MedianImageFilter<TInputImage, TOutputImage>>();
  detail::RegisterOverride<itk::DiscreteGaussianImageFilter<TInputImage, TOutputImage>>();
}

} // namespace lamino
#pragma GCC visibility pop
