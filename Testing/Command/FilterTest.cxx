#include "laminoTestFiles.h"
#include "laminoTestHarness.h"
#include "laminoTestWindows.h"

#include <itkDiscreteGaussianImageFilter.h>
#include <itkImageFileReader.h>
#include <itkImageFileWriter.h>
#include <itkMedianImageFilter.h>

#include <numbers>

namespace lamino::testing
{
namespace
{

using Shorts = itk::Image<std::int16_t, 3>;

class FilterCommand : public InScratchFolder
{
protected:
  FilterCommand()
  {
    m_Image->SetRegions(m_Image->GetBufferedRegion().GetSize());
    m_Image->SetSpacing(std::array{ 0.5, 1.0, 2.0 }.data());
    m_Image->SetOrigin(std::array{ 3.0, -4.0, 5.0 }.data());
    Shorts::DirectionType direction;
    direction.GetVnlMatrix().set(std::array{ 0.0, -1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0 }.data());
    m_Image->SetDirection(direction);
    itk::WriteImage(m_Image, "in.nrrd");
  }

  std::mt19937_64 m_Random{ 1 };
  Shorts::Pointer m_Image = MakeRandomImage<std::int16_t, 3>({ { 40, 30, 20 } }, m_Random);
};

TEST_F(FilterCommand, KeepsTheTypeAndGeometry)
{
  auto stock = itk::MedianImageFilter<Shorts, Image>::New();
  stock->SetInput(m_Image);
  stock->SetRadius({ { 2, 1, 0 } });
  const auto expected = testing::Run(stock);
  for (const std::string name : { "out.nrrd", "out.mha", "out.nii.gz" })
  {
    Succeed("lamino filter median in.nrrd --radius 2,1,0 " + name);
    auto reader = itk::ImageFileReader<Image>::New();
    reader->SetFileName(name);
    const auto actual = testing::Run(reader);
    EXPECT_EQ(reader->GetImageIO()->GetComponentType(), itk::IOComponentEnum::SHORT);
    EXPECT_EQ(Compare(*actual, *expected), 0);
    EXPECT_EQ(GetPosition(*actual, { { 1, 2, 3 } }), GetPosition(*m_Image, { { 1, 2, 3 } }));
  }
}

TEST_F(FilterCommand, ConvolvesAlongTheNamedAxes)
{
  Succeed("lamino filter convolve in.nrrd out.nrrd --kernel 0,0,-1 --axes xz --border periodic");
  EXPECT_EQ(CompareByIndex(
              *ReadVolume("out.nrrd"),
              [&](const auto & at) { return m_Image->GetPixel({ { (at[0] + 39) % 40, at[1], (at[2] + 19) % 20 } }); }),
            0);
}

TEST_F(FilterCommand, WidensTheGaussianToFitItsSigma)
{
  auto impulse = MakeImage<itk::Image<float, 1>>(itk::Size<1>{ { 401 } });
  impulse->SetSpacing(0.1);
  impulse->SetPixel({ { 200 } }, 1);
  itk::WriteImage(impulse, "impulse.mha");

  Succeed("lamino filter gaussian impulse.mha out.mha --sigma 2");
  auto stock = itk::DiscreteGaussianImageFilter<itk::Image<float, 1>>::New();
  stock->SetInput(impulse);
  stock->SetSigma(2);
  stock->SetMaximumKernelWidth(1000);
  const auto expected = testing::Run(stock);
  EXPECT_LT(CompareByIndex(*ReadVolume("out.mha"), [&](const auto & at) { return expected->GetPixel({ { at[0] } }); }),
            1e-5);

  // Here ITK has no taps. Leaving out 1% of the Gaussian costs 2%.
  Succeed("lamino filter gaussian impulse.mha out.mha --overwrite --sigma 3");
  const auto bell = [](const auto & at) {
    return std::exp(-std::pow(static_cast<double>(at[0] - 200) / 30, 2) / 2) / 30 / std::sqrt(2 * std::numbers::pi);
  };
  EXPECT_LT(CompareByIndex(*ReadVolume("out.mha"), bell), 0.03);
}

TEST_F(FilterCommand, KeepsTheGeometryOfAReconstructedTiff)
{
  Succeed("lamino simulate s.h5 --width 32 --views 20");
  for (const std::string name : { "v.tif", "v.nrrd" })
    Succeed("lamino reconstruct s.h5 --tilt 30 --pixel-size 0.01 -o " + name);
  Succeed("lamino filter gaussian v.nrrd expected.mha --sigma 0.02");
  Succeed("lamino filter gaussian v.tif g.tif --sigma 0.02 && lamino filter median g.tif actual.mha --radius 0");
  const auto actual = ReadVolume("actual.mha");
  EXPECT_LT(Compare(*actual, *ReadVolume("expected.mha")), 1e-5);
  EXPECT_THAT(GetPosition(*actual, { { 1, 2, 3 } }),
              ::testing::Pointwise(::testing::DoubleNear(1e-6), Point{ -0.145, -0.135, -0.005 }));
}

TEST_F(FilterCommand, WritesSmallPicturesAndRefusesThemCutOff)
{
  itk::WriteImage(MakeRandomImage<std::uint8_t, 2>({ { 40, 30 } }, m_Random), "in.mha");
  for (const std::string name : { "a.bmp", "a.jpg" })
  {
    Succeed("lamino filter median in.mha --radius 0 " + name);
    std::filesystem::resize_file(name, std::filesystem::file_size(name) - 150);
    ExpectRefusal("lamino filter median --radius 1 " + name + " p.nrrd", "cut off");
  }
}

TEST_F(FilterCommand, RefusesBadOptions)
{
  const std::vector<std::pair<std::string, std::string>> cases{
    { "median in.nrrd o.nrrd --radius -1", "not a number of pixels" },
    { "median in.nrrd o.nrrd --radius 1,2", "has 3 axes" },
    { "median in.nrrd o.nrrd --radius 9999", "past the limit" },
    { "median in.nrrd o.xyz --radius 1", "names no format" },
    { "median in.nrrd in.nrrd --radius 1 --overwrite", "is an input" },
    { "median none.nrrd o.nrrd --radius 1", "no such file" },
    { "median in.nrrd o.png --radius 1", "Cannot write 'o.png'" },
    { "gaussian in.nrrd o.nrrd --sigma -1", "must be from 0" },
    { "convolve in.nrrd o.nrrd --kernel 1,nan", "finite" },
    { "convolve in.nrrd o.nrrd --kernel '1;2'", "not a number" },
    { "convolve in.nrrd o.nrrd --kernel 1 --axes w", "axes are xyz" }
  };
  for (const auto & [arguments, cause] : cases)
    ExpectRefusal("lamino filter " + arguments, cause);
}

TEST_F(FilterCommand, RefusesFilesThatAreCutOff)
{
  for (const std::string name :
       { "a.nrrd", "a.mha", "a.nii", "b.nii.gz", "a.tif", "a.vtk", "a.mrc", "packed.mha", "packed.nrrd" })
  {
    itk::WriteImage(m_Image, name, name[0] == 'p');
    Succeed("lamino filter median --radius 1 --separable " + name + " o.nrrd --overwrite");
    std::filesystem::resize_file(name, std::filesystem::file_size(name) * 2 / 3);
    ExpectRefusal("lamino filter median --radius 1 " + name + " p.nrrd", "Cannot read '" + name + "'");
  }
}

} // namespace
} // namespace lamino::testing
