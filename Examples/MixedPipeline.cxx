// Unsharp masking with two of our filters and one of ITK's. The median's result forks into both kinds.
#include <laminoDiscreteGaussianImageFilter.h>
#include <laminoMedianImageFilter.h>

#include <itkBinaryGeneratorImageFilter.h>
#include <itkImageFileReader.h>
#include <itkImageFileWriter.h>

#include <iostream>

using Image = itk::Image<float, 3>;

int main(int argc, char ** argv)
try
{
  if (argc != 3)
    throw std::invalid_argument("Arguments: IN OUT");

  auto median = lamino::MedianImageFilter<Image>::New();
  median->SetInput(itk::ReadImage<Image>(argv[1]));

  auto blur = lamino::DiscreteGaussianImageFilter<Image>::New();
  blur->SetInput(median->GetOutput());
  blur->SetSigma(2);

  auto sharpen = itk::BinaryGeneratorImageFilter<Image, Image, Image>::New();
  sharpen->SetInput1(blur->GetOutput());
  sharpen->SetInput2(median->GetOutput());
  sharpen->SetFunctor([](float blurred, float pixel) { return 2 * pixel - blurred; });
  itk::WriteImage(sharpen->GetOutput(), argv[2]);
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
