// Turns OwnKernel.cl into a typed ITK filter.
#include <laminoKernelImageFilter.h>

#include <itkImageFileReader.h>
#include <itkImageFileWriter.h>

#include <iostream>

using Image = itk::Image<float, 3>;

/** The difference between the largest and the smallest pixel nearby, times a gain. */
template <typename TImage>
class LocalRangeImageFilter : public lamino::KernelImageFilter<TImage>
{
public:
  using Self = LocalRangeImageFilter;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkSetStringMacro(KernelFile);
  itkSetMacro(Gain, float);

protected:
  lamino::NeighborhoodOperation MakeOperation() const override
  {
    return this->RunKernel(lamino::ProgramSource::File(m_KernelFile), "local_range", m_Gain);
  }

private:
  std::string m_KernelFile;
  float m_Gain = 1;
};

int main(int argc, char ** argv)
try
{
  if (argc != 4)
    throw std::invalid_argument("Arguments: KERNEL IN OUT");

  auto range = LocalRangeImageFilter<Image>::New();
  range->SetKernelFile(argv[1]);
  range->SetInput(itk::ReadImage<Image>(argv[2]));
  range->SetRadius(2);
  range->SetGain(10);
  itk::WriteImage(range->GetOutput(), argv[3]);
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
