#include "laminoFile.h"
#include "laminoTestFiles.h"
#include "laminoTestHarness.h"
#include "laminoTestImages.h"
#include "laminoVolumeFile.h"
#include "laminoVolumeLayout.h"
#include "laminoVolumeNormalizeImageFilter.h"
#include "laminoVolumeWriter.h"

#include <tiffio.h>

namespace lamino::testing
{
namespace
{

using ::testing::ElementsAre;

class Writer : public InScratchFolder
{
protected:
  Writer()
  {
    m_Volume->SetSpacing(std::array{ 0.5, 0.25, 2.0 }.data());
    m_Volume->SetOrigin(std::array{ -3.0, 1.0, 4.0 }.data());
    m_Source->SetInput(m_Volume);
  }

  void Write(const std::string & name, bool overwrite = false, const std::string & preview = {}) const
  {
    VolumeWriter writer({ name, preview, overwrite }, *m_Volume);
    writer.Write(m_Source->GetOutput(), 2);
    writer.Commit();
  }

  Image::Pointer m_Volume = MakeNoise(Image::SizeType{ { 7, 6, 5 } });
  VolumeNormalizeImageFilter::Pointer m_Source = VolumeNormalizeImageFilter::New();
};

TEST_F(Writer, KeepsVoxelsSpacingAndOriginInItksFormats)
{
  for (const char * name : { "a.nrrd", "a.mha", "a.nii" })
  {
    Write(name);
    const auto read = ReadVolume(name);
    EXPECT_EQ(Compare(*read, *m_Volume), 0) << name;
    EXPECT_EQ(GetPosition(*read, { { 1, 2, 3 } }), GetPosition(*m_Volume, { { 1, 2, 3 } })) << name;
  }
  EXPECT_THAT(ListFolder(), ElementsAre("a.mha", "a.nii", "a.nrrd"));
}

TEST_F(Writer, KeepsTheDirectionInEveryFormat)
{
  Image::DirectionType direction;
  direction.GetVnlMatrix().set(std::array{ 0.0, 0.6, 0.8, 1.0, 0.0, 0.0, 0.0, 0.8, -0.6 }.data());
  m_Volume->SetDirection(direction);
  const auto isAt = [&](const Image::IndexType & index) {
    return ::testing::Pointwise(::testing::DoubleNear(1e-5), GetPosition(*m_Volume, index));
  };
  for (const char * name : { "a.h5", "a.tif", "a.ome.tif", "a/", "a.nrrd", "a.mha", "a.nii" })
  {
    Write(name);
    EXPECT_THAT(GetPosition(*OpenVolume(name)->GetOutput(), { { 1, 2, 3 } }), isAt({ { 1, 2, 3 } })) << name;
  }
  EXPECT_THAT(GetPosition(*OpenVolume("a/slice_00003.tif")->GetOutput(), { { 1, 2, 0 } }), isAt({ { 1, 2, 3 } }));
}

TEST_F(Writer, WritesHdf5InFileOrder)
{
  Write("a.h5");
  EXPECT_EQ(Compare(*ReadVolume("a.h5"), *m_Volume), 0);
  EXPECT_THAT(ReadAttribute("a.h5", "/exchange/data", "spacing"), ElementsAre(2, 0.25, 0.5));
  EXPECT_THAT(ReadAttribute("a.h5", "/exchange/data", "origin"), ElementsAre(4, 1, -3));
}

TEST_F(Writer, WritesTiffPagesWithTheirResolution)
{
  Write("a b.TIFF");
  const auto read = ReadVolume("a b.TIFF");
  EXPECT_EQ(Compare(*read, *m_Volume), 0);
  EXPECT_NEAR(read->GetSpacing()[0], 0.5, 1e-6);
  EXPECT_NEAR(read->GetSpacing()[1], 0.25, 1e-6);
  EXPECT_THAT(ReadText("a b.TIFF"), HasSubstr("unit=cm\nspacing=0.2\nxorigin=6\nyorigin=-4\nzorigin=-2\n"));
}

TEST_F(Writer, ChoosesBigTiffFromFourGibibytes)
{
  auto grid = Image::New();
  const auto getVersion = [&](itk::SizeValueType slices) {
    grid->SetLargestPossibleRegion(Image::SizeType{ { 1024, 1024, slices } });
    GetRegistry<VolumeFormat>().at(".tif").layOut("a.tif", { grid, LengthUnit::Pixel });
    std::array<char, 4> header{};
    File("a.tif", O_RDONLY).Read(0, header.data(), header.size());
    return header.at(2) + header.at(3);
  };
  EXPECT_EQ(getVersion(1023), TIFF_VERSION_CLASSIC);
  EXPECT_EQ(getVersion(1024), TIFF_VERSION_BIG);
}

TEST_F(Writer, ReplacesAFolderOfSlicesAndNothingElse)
{
  std::filesystem::create_directory("out");
  Write("out/");
  const auto last = ReadVolume("out/slice_00004.tif");
  EXPECT_EQ(CompareByIndex(*last, [&](const auto & at) { return m_Volume->GetPixel({ { at[0], at[1], 4 } }); }), 0);
  EXPECT_THAT(GetError([&] { Write("out/"); }), HasSubstr("exists already"));

  WriteText("out/slice_00099.tif", "of a deeper volume");
  Write("out/", true);
  EXPECT_EQ(ListFolder("out").size(), 5U);
  WriteText("out/notes.txt", "mine");
  EXPECT_THAT(GetError([&] { Write("out/", true); }), HasSubstr("notes.txt"));
  EXPECT_THAT(ListFolder(), ElementsAre("out"));
}

TEST_F(Writer, KeepsTheEarlierFileWhenThePipelineFails)
{
  WriteText("a.h5", "earlier");
  int slabs = 0;
  m_Source->AddObserver(itk::StartEvent(), [&](const auto &) {
    EXPECT_EQ(ReadText("a.h5"), "earlier");
    if (++slabs == 3)
      Fail("planted");
  });
  EXPECT_EQ(GetError([&] { Write("a.h5", true, "a.png"); }), "planted");
  EXPECT_THAT(ListFolder(), ElementsAre("a.h5"));
  EXPECT_EQ(ReadText("a.h5"), "earlier");
}

TEST_F(Writer, KeepsAFileThatAppearsMeanwhile)
{
  m_Source->AddObserver(itk::StartEvent(), [](const auto &) { WriteText("a.tif", "another run"); });
  EXPECT_THAT(GetError([&] { Write("a.tif"); }), HasSubstr("exists already"));
  EXPECT_EQ(ReadText("a.tif"), "another run");
}

TEST_F(Writer, LabelsTheTilesOfAContactSheet)
{
  const auto volume = MakeImage(Image::SizeType{ { 30, 10, 3 } });
  std::fill_n(&volume->GetPixel({ { 0, 0, 1 } }), 300, 0.25F);
  std::fill_n(&volume->GetPixel({ { 0, 0, 2 } }), 300, 1.0F);
  VolumeWriter writer({ "v.h5", "sheet.png", false, LengthUnit::Pixel, {}, { "1", "2", "-7" } }, *volume);
  writer.Write(volume, 2);
  writer.Commit();
  const auto sheet = ReadVolume("sheet.png");
  // Two by two cells of 34 x 26 pixels.
  EXPECT_EQ(sheet->GetBufferedRegion().GetSize(), (Image::SizeType{ { 68, 52, 1 } }));
  EXPECT_EQ(sheet->GetPixel({ { 34 + 2, 16, 0 } }), 64);
  std::string label;
  for (long y = 0; y < 5; ++y, label += '|')
    for (long x = 0; x < 7; ++x)
      label += sheet->GetPixel({ { 2 + 2 * x, 26 + 4 + 2 * y, 0 } }) == 0 ? '#' : ' ';
  EXPECT_EQ(label, "    ###|      #|###   #|      #|      #|");
}

TEST_F(Writer, PreviewsThreeSlicesThroughTheMiddle)
{
  m_Volume->FillBuffer(0);
  m_Volume->SetPixel({ { 3, 3, 2 } }, 1);
  Write("a.h5", false, "a.png");
  const auto picture = ReadVolume("a.png");
  EXPECT_EQ(picture->GetBufferedRegion().GetSize(), (Image::SizeType{ { 16, 15, 1 } }));
  for (const auto & [x, y] : { std::pair(3, 3), std::pair(13, 3), std::pair(3, 12) })
  {
    EXPECT_EQ(picture->GetPixel({ { x, y, 0 } }), 255);
    EXPECT_EQ(picture->GetPixel({ { x + 1, y, 0 } }), 0);
  }
}

} // namespace
} // namespace lamino::testing
