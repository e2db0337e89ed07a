#include "laminoTestHarness.h"
#include "laminoTestImages.h"
#include "laminoTransfer.h"
#include "laminoVolumeNormalizeImageFilter.h"

#include <itkAddImageFilter.h>
#include <itkMedianImageFilter.h>
#include <itkShrinkImageFilter.h>
#include <itkStreamingImageFilter.h>

#include <future>

namespace lamino::testing
{
namespace
{

using Normalize = VolumeNormalizeImageFilter;

/** A chain of two filters that double and then triple, on a device of its own that counts the transfers. */
class Residency : public ::testing::Test
{
protected:
  Normalize::Pointer MakeScale(const Image * input, double factor) const
  {
    auto filter = Normalize::New();
    filter->SetDevice(m_Device);
    filter->SetInput(input);
    filter->SetFactor(factor);
    return filter;
  }

  void ExpectFactor(const Image * image, double factor) const
  {
    EXPECT_LT(CompareByIndex(*image, [&](const auto & at) { return factor * m_Input->GetPixel(at); }), 1e-7);
  }

  void ExpectTransfers(std::size_t uploads, std::size_t downloads) const
  {
    EXPECT_EQ(m_Device->GetStatistics().uploads, uploads);
    EXPECT_EQ(m_Device->GetStatistics().downloads, downloads);
  }

  Device::Pointer m_Device = OpenVariant([](DeviceInfo &) {});
  Image::Pointer m_Input = MakeNoise({ { { 3, -2, 1 } }, { { 9, 8, 7 } } });
  Normalize::Pointer m_First = MakeScale(m_Input, 2);
  Normalize::Pointer m_Second = MakeScale(m_First->GetOutput(), 3);
  Image::IndexType m_Index{ { 5, 1, 4 } };
};

TEST_F(Residency, GivesEveryOutputOfAChainItsPixelsForOneUpload)
{
  const auto third = MakeScale(m_Second->GetOutput(), 5);
  third->Update();
  const Image * middle = m_First->GetOutput();
  ASSERT_EQ(middle->GetPixelContainer()->Size(), 9U * 8 * 7);
  EXPECT_EQ(middle->GetPixel(m_Index), 2 * m_Input->GetPixel(m_Index));
  EXPECT_FLOAT_EQ(m_Second->GetOutput()->GetPixel(m_Index), 6 * m_Input->GetPixel(m_Index));
  EXPECT_FLOAT_EQ(third->GetOutput()->GetPixel(m_Index), 30 * m_Input->GetPixel(m_Index));
  ExpectTransfers(1, 3);

  const float * memory = middle->GetBufferPointer();
  m_First->SetFactor(4);
  third->Update();
  EXPECT_EQ(middle->GetPixel(m_Index), 4 * m_Input->GetPixel(m_Index));
  EXPECT_EQ(middle->GetBufferPointer(), memory);
  third->Update();
  ExpectTransfers(2, 6);
}

TEST_F(Residency, DownloadsNoOutputThatIsReleasedOrTakenInPlace)
{
  const auto third = MakeScale(m_Second->GetOutput(), 5);
  m_Second->ReleaseDataFlagOn();
  third->Update();
  EXPECT_EQ(m_First->GetOutput()->GetPixel(m_Index), 2 * m_Input->GetPixel(m_Index));
  ExpectTransfers(1, 2);
  m_First->Modified();
  m_Second->InPlaceOn();
  ExpectFactor(testing::Run(third), 30);
  ExpectTransfers(2, 3);
}

TEST_F(Residency, DownloadsNothingUntilAnIteratorOrUpdateAsks)
{
  m_Second->UpdateOnDevice();
  ExpectTransfers(1, 0);
  ExpectFactor(m_Second->GetOutput(), 6);
  m_Second->SetFactor(4);
  m_Second->UpdateOnDevice();
  m_Second->DownloadOutput();
  EXPECT_EQ(m_Second->GetOutput()->GetPixel(m_Index), 8 * m_Input->GetPixel(m_Index));
  ExpectTransfers(1, 2);
  m_Second->Update();
  EXPECT_EQ(m_First->GetOutput()->GetPixel(m_Index), 2 * m_Input->GetPixel(m_Index));
  ExpectTransfers(1, 3);
}

TEST_F(Residency, LeavesTheLastPieceOfAStreamInEveryOutput)
{
  auto streamer = itk::StreamingImageFilter<Image, Image>::New();
  streamer->SetInput(m_Second->GetOutput());
  streamer->SetNumberOfStreamDivisions(7);
  ExpectFactor(testing::Run(streamer), 6);
  const auto last = m_Input->GetBufferedRegion().GetUpperIndex();
  EXPECT_EQ(m_First->GetOutput()->GetPixel(last), 2 * m_Input->GetPixel(last));
  ExpectTransfers(7, 14);
  m_First->ReleaseDataFlagOn();
  m_First->Modified();
  streamer->Update();
  ExpectTransfers(14, 21);
}

template <typename TFilter>
void ExpectStockFilterToSee(Normalize * source)
{
  source->Modified();
  source->UpdateOnDevice();
  auto filter = TFilter::New();
  filter->SetInput(source->GetOutput());
  const auto fromDevice = Run(filter);
  auto onHost = MakeImage(source->GetOutput()->GetBufferedRegion());
  std::copy_n(source->GetOutput()->GetBufferPointer(), onHost->GetBufferedRegion().GetNumberOfPixels(),
              onHost->GetBufferPointer());
  filter->SetInput(onHost);
  EXPECT_EQ(Compare(*fromDevice, *Run(filter)), 0);
}

TEST_F(Residency, ShowsRightPixelsToStockFiltersThatBypassTheBufferPointer)
{
  ExpectStockFilterToSee<itk::MedianImageFilter<Image, Image>>(m_Second);
  m_Second->SetFactor(5);
  ExpectStockFilterToSee<itk::ShrinkImageFilter<Image, Image>>(m_Second);
}

TEST_F(Residency, ServesAForkIntoOursAndAStockFilterInEitherOrder)
{
  for (const unsigned int order : { 0, 1 })
  {
    m_First->Modified();
    auto add = itk::AddImageFilter<Image>::New();
    add->InPlaceOff();
    add->SetInput(order, m_First->GetOutput());
    add->SetInput(1 - order, m_Second->GetOutput());
    ExpectFactor(testing::Run(add), 8);
  }
}

TEST_F(Residency, SeesHostWritesWithOrWithoutModified)
{
  m_Second->Update();
  m_First->GetOutput()->SetPixel(m_Index, 100);
  m_Second->Modified();
  EXPECT_EQ(testing::Run(m_Second)->GetPixel(m_Index), 300);
  EXPECT_EQ(testing::Run(MakeScale(m_First->GetOutput(), 5))->GetPixel(m_Index), 500);
  m_Input->SetPixel(m_Index, 7);
  m_Input->Modified();
  EXPECT_EQ(testing::Run(m_Second)->GetPixel(m_Index), 42);
}

TEST_F(Residency, SeesTheWorkOfAStockFilterThatRunsInPlace)
{
  auto add = itk::AddImageFilter<Image>::New();
  add->InPlaceOn();
  add->SetInput1(m_First->GetOutput());
  add->SetInput2(m_Input);
  ExpectFactor(testing::Run(MakeScale(add->GetOutput(), 3)), 9);
}

TEST_F(Residency, WritesIntoAGraftedBuffer)
{
  auto outer = MakeImage(m_Input->GetBufferedRegion());
  const float * buffer = outer->GetBufferPointer();
  auto middle = MakeImage(m_Input->GetBufferedRegion());
  m_First->GraftOutput(middle);
  m_Second->GraftOutput(outer);
  m_Second->Update();
  EXPECT_EQ(m_Second->GetOutput()->GetBufferPointer(), buffer);
  ExpectFactor(outer, 6);
  ExpectFactor(middle, 2);
}

TEST_F(Residency, OutlivesItsPipeline)
{
  m_Second->UpdateOnDevice();
  const Image::Pointer output = m_Second->GetOutput();
  output->DisconnectPipeline();
  m_Second->SetFactor(10);
  ExpectFactor(testing::Run(m_Second), 20);
  m_Second = m_First = nullptr;
  m_Device = nullptr;
  ExpectFactor(output, 6);
}

TEST_F(Residency, RunsAgainAfterAnInputWasTakenInPlaceOrReleased)
{
  m_Second->InPlaceOn();
  ExpectFactor(testing::Run(m_Second), 6);
  m_Second->InPlaceOff();
  m_First->ReleaseDataFlagOn();
  ExpectFactor(testing::Run(m_Second), 6);
  ExpectFactor(testing::Run(m_First), 2);
  ExpectTransfers(3, 3);
}

TEST_F(Residency, RecoversFromAnExceptionUpstream)
{
  const auto tag = m_First->AddObserver(itk::StartEvent(), [](const auto &) { Fail("planted"); });
  EXPECT_EQ(GetError([&] { m_Second->Update(); }), "planted");
  m_First->RemoveObserver(tag);
  ExpectFactor(testing::Run(m_Second), 6);
}

TEST_F(Residency, CutsRequestedRegionsOnTheDeviceAndOnTheHost)
{
  const Image::RegionType part({ { 4, 0, 2 } }, { { 5, 3, 4 } });
  for (const bool firstIsWhole : { false, true })
  {
    if (firstIsWhole)
    {
      m_First->GetOutput()->SetRequestedRegionToLargestPossibleRegion();
      m_First->UpdateOnDevice();
    }
    m_Second->GetOutput()->SetRequestedRegion(part);
    m_Second->Update();
    EXPECT_EQ(m_Second->GetOutput()->GetBufferedRegion(), part);
    ExpectFactor(m_Second->GetOutput(), 6);
  }
}

TEST_F(Residency, CrossesFromOneDeviceToAnother)
{
  m_Second->SetDevice(nullptr);
  ExpectFactor(testing::Run(m_Second), 6);
}

TEST_F(Residency, MovesImagesLargerThanTheStagingMemoryOnSeveralThreads)
{
  m_Input = MakeNoise(Image::SizeType{ { 701, 303, 101 } });
  const auto run = [&](double factor) {
    auto input = Image::New();
    input->Graft(m_Input);
    auto filter = MakeScale(input, factor);
    filter->GetOutput()->SetRequestedRegion({ { { 1, 2, 0 } }, { { 699, 300, 101 } } });
    ExpectFactor(testing::Run(filter), factor);
  };
  auto other = std::async(std::launch::async, run, 2);
  run(4);
  other.get();
}

TEST_F(Residency, RefusesImagesWithoutPixelsOrPastTheDevicesLimit)
{
  auto empty = Image::New();
  empty->SetRegions(Image::SizeType{ { 2, 2, 2 } });
  EXPECT_THAT(GetError([&] { MakeScale(empty, 1)->Update(); }), HasSubstr("has no pixels"));
  m_First->SetDevice(OpenVariant([](DeviceInfo & info) { info.maxAllocation = 1024; }));
  EXPECT_THAT(GetError([&] { m_First->Update(); }), HasSubstr("has room for 1 KiB"));
}

TEST(HugeBuffer, IsCopiedAndClearedToItsEnd)
{
  const auto device = Device::GetDefault();
  const std::size_t slice = 1U << 20U;
  const std::size_t slices = 13000;
  if (device->GetInfo().sharesHostMemory || device->GetInfo().maxAllocation < slice * slices)
    GTEST_SKIP() << "It takes a GPU that allocates 13 GiB at once.";
  const Buffer huge(device, slice * slices);
  const std::vector<char> ones(16, 1);
  const ByteBox corner{ { 1024, 1024, slices }, { 1020, 1022, slices - 2 }, { 4, 2, 2 } };
  const auto readEnd = [&] {
    const Buffer end(device, 4);
    CopyBytes(huge, huge.GetSize() - 4, end, 0, 4);
    return DownloadTable<char>(end);
  };
  CopyBox(UploadTable(device, ones), corner.Packed(), huge, corner);
  EXPECT_THAT(readEnd(), ::testing::Each(1));
  huge.FillWithZeros();
  EXPECT_THAT(readEnd(), ::testing::Each(0));
}

} // namespace
} // namespace lamino::testing
