// An ITK program that runs its median on OpenCL after one added call.
#include <laminoFactories.h>

#include <itkImageFileReader.h>
#include <itkImageFileWriter.h>

#include <iostream>

using Image = itk::Image<float, 3>;

int main(int argc, char ** argv)
try
{
  if (argc != 3)
    throw std::invalid_argument("Arguments: IN OUT");
  lamino::RegisterFactories();

  auto median = itk::MedianImageFilter<Image, Image>::New();
  median->SetInput(itk::ReadImage<Image>(argv[1]));
  median->SetRadius(1);
  itk::WriteImage(median->GetOutput(), argv[2]);
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
