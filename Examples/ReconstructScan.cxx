// Reconstructs a scan with an ITK pipeline, and writes the volume with ITK's own writer.
#include <laminoArithmetic.h>
#include <laminoFilteredBackprojectionImageFilter.h>
#include <laminoFlatFieldCorrectionImageFilter.h>
#include <laminoScan.h>

#include <itkImageFileWriter.h>

#include <iostream>

int main(int argc, char ** argv)
try
{
  if (argc != 4)
  {
    std::cerr << "Usage: " << argv[0] << " SCAN.h5 TILT_DEGREES OUT.nrrd\n";
    return 1;
  }
  const lamino::Scan scan(argv[1]);
  const auto views = scan.ReadViews();
  const auto flats = scan.ReadFlats();
  const auto darks = scan.ReadDarks();

  auto correct = lamino::FlatFieldCorrectionImageFilter<lamino::ProjectionImage>::New();
  correct->SetInput(views->GetOutput());
  correct->SetFlats(flats ? flats->GetOutput() : nullptr);
  correct->SetFlatTimes(scan.GetFlatTimes());
  correct->SetExposures(scan.GetExposures());
  correct->SetSaturation(scan.GetSaturation());
  correct->SetDarks(darks ? darks->GetOutput() : nullptr);

  auto geometry = lamino::Geometry::New();
  geometry->SetTilt(lamino::Radians(std::stod(argv[2])));
  geometry->SetAngles(scan.ReadAngles());
  geometry->SetConeBeam(scan.GetCone());

  auto reconstruct = lamino::FilteredBackprojectionImageFilter::New();
  reconstruct->SetInput(correct->GetOutput());
  reconstruct->SetGeometry(geometry);

  itk::WriteImage(reconstruct->GetOutput(), argv[3]);
  std::cout << "Wrote " << reconstruct->GetOutput()->GetLargestPossibleRegion().GetSize() << " voxels\n";
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
