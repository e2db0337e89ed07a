#pragma once

#include "laminoConvolution.h"
#include "laminoNeighborhoodImageFilter.h"

#pragma GCC visibility push(default)
namespace lamino
{

/** itk::DiscreteGaussianImageFilter on OpenCL, with its parameters, defaults and taps. It convolves each axis with the
 * discrete Gaussian exp(-t) * I_n(t), where t is the variance in pixels squared and I_n the modified Bessel function.
 *
 * Integer outputs are rounded once, to nearest, where ITK truncates after each axis. SetBorder() stands in for ITK's
 * two boundary conditions. */
template <typename TInputImage, typename TOutputImage = TInputImage>
class DiscreteGaussianImageFilter : public NeighborhoodImageFilter<TInputImage, TOutputImage>
{
public:
  laminoObjectMacro(DiscreteGaussianImageFilter, NeighborhoodImageFilter);
  using ConstPointer = itk::SmartPointer<const Self>;
  using ArrayType = itk::FixedArray<double, TInputImage::ImageDimension>;
  using SigmaArrayType = ArrayType;
  using ScalarRealType = double;

  /** In physical units squared, or in pixels squared with UseImageSpacingOff(). */
  itkSetMacro(Variance, ArrayType);
  void SetVariance(double variance) { SetVariance(ArrayType::Filled(variance)); }
  void SetVariance(const double * variances) { SetVariance(ArrayType(variances)); }
  void SetVariance(const float * variances) { SetVariance(ToArray(variances)); }
  itkGetConstMacro(Variance, ArrayType);

  void SetSigma(double sigma) { SetVariance(sigma * sigma); }
  double GetSigma() const { return GetSigmaArray()[0]; }
  void SetSigmaArray(const ArrayType & sigmas) { SetVariance(Raise(sigmas, 2)); }
  ArrayType GetSigmaArray() const { return Raise(m_Variance, 0.5); }

  /** The share of the Gaussian that the taps may leave out. */
  itkSetMacro(MaximumError, ArrayType);
  void SetMaximumError(double error) { SetMaximumError(ArrayType::Filled(error)); }
  void SetMaximumError(const double * errors) { SetMaximumError(ArrayType(errors)); }
  void SetMaximumError(const float * errors) { SetMaximumError(ToArray(errors)); }
  itkGetConstMacro(MaximumError, ArrayType);

  /** As in ITK, this limits the kernel's radius, and ITK warns when it takes effect. */
  itkSetMacro(MaximumKernelWidth, unsigned int);
  itkGetConstMacro(MaximumKernelWidth, unsigned int);

  /** How many of the first axes are smoothed. */
  itkSetMacro(FilterDimensionality, unsigned int);
  itkGetConstMacro(FilterDimensionality, unsigned int);

  itkSetMacro(UseImageSpacing, bool);
  itkGetConstMacro(UseImageSpacing, bool);
  itkBooleanMacro(UseImageSpacing);
  void SetUseImageSpacingOn() { UseImageSpacingOn(); }
  void SetUseImageSpacingOff() { UseImageSpacingOff(); }

  /** Border::Replicate by default, as in ITK. `constant` is the value of Border::Constant. */
  void SetBorder(Border border, double constant = 0)
  {
    m_Border = { border, constant };
    this->Modified();
  }

protected:
  DiscreteGaussianImageFilter() = default;

  NeighborhoodOperation MakeOperation() const override
  {
    SeparableKernel kernel;
    std::tie(kernel.border, kernel.constant) = m_Border;
    for (unsigned int axis = 0; axis < std::min(m_FilterDimensionality, Self::ImageDimension); ++axis)
    {
      const double spacing = m_UseImageSpacing ? this->GetInput()->GetSpacing()[axis] : 1;
      kernel.taps[axis] =
        MakeGaussianTaps(m_Variance[axis] / (spacing * spacing), m_MaximumError[axis], m_MaximumKernelWidth);
    }
    return MakeConvolution(this->GetInputType(), this->GetOutputType(), kernel);
  }

private:
  static ArrayType ToArray(const float * values) { return itk::FixedArray<float, ArrayType::Length>(values); }

  static ArrayType Raise(ArrayType values, double exponent)
  {
    for (double & value : values)
      value = std::pow(value, exponent);
    return values;
  }

  ArrayType m_Variance = ArrayType::Filled(0);
  ArrayType m_MaximumError = ArrayType::Filled(0.01);
  unsigned int m_MaximumKernelWidth = 32;
  unsigned int m_FilterDimensionality = TInputImage::ImageDimension;
  bool m_UseImageSpacing = true;
  std::pair<Border, double> m_Border{ Border::Replicate, 0 };
};

} // namespace lamino
#pragma GCC visibility pop
