#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoFlatFieldCorrector.h"
#include "laminoGeometry.h"
#include "laminoSettingsTime.h"

#include <optional>

namespace lamino
{

/** Turns detector counts into line integrals: -log((counts - dark) / (flat - dark)), with the means of the flat and
 * dark frames.
 *
 * A pixel is bad when it or its flat is not above its dark, or is not finite, or when it is dead or hot in the
 * flats or darks. Bad pixels are interpolated along their row. A wholly bad row takes its values from up to four rows
 * away, and is zero failing that. */
template <typename TInputImage, typename TReferenceImage = TInputImage>
class FlatFieldCorrectionImageFilter : public DeviceImageFilter<TInputImage, ProjectionImage>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(FlatFieldCorrectionImageFilter);
  using Self = FlatFieldCorrectionImageFilter;
  using Superclass = DeviceImageFilter<TInputImage, ProjectionImage>;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(FlatFieldCorrectionImageFilter, DeviceImageFilter);

  /** A stack of frames with beam and no sample. */
  itkSetInputMacro(Flats, TReferenceImage);
  itkGetInputMacro(Flats, TReferenceImage);

  /** When each flat was taken, in views since the first, in ascending order. Flats of one time are averaged, and the
   * views between two times get a blend of both. Empty, the default, averages all. */
  void SetFlatTimes(std::vector<double> times)
  {
    m_FlatTimes = std::move(times);
    this->Modified();
  }

  /** A stack of frames without beam. Optional: the dark is zero without it. */
  itkSetInputMacro(Darks, TReferenceImage);
  itkGetInputMacro(Darks, TReferenceImage);

  /** Says that the input is corrected already. Then only pixels that are not finite change, and no flats are needed. */
  itkSetMacro(InputIsLineIntegrals, bool);
  itkGetConstMacro(InputIsLineIntegrals, bool);
  itkBooleanMacro(InputIsLineIntegrals);

  /** Covers all regions produced since the filter, its flats or its darks last changed, each pixel once. */
  BadPixelReport GetBadPixelReport() const { return m_Corrector ? m_Corrector->MakeReport() : BadPixelReport(); }

protected:
  FlatFieldCorrectionImageFilter() = default;
  ~FlatFieldCorrectionImageFilter() override = default;

  void VerifyInputInformation() const override
  {
    if (m_InputIsLineIntegrals)
      return;
    if (GetFlats() == nullptr)
      Fail("Flat-field correction needs flats. Call SetFlats(), or InputIsLineIntegralsOn() for corrected data.");
    const auto describe = [](const itk::ImageBase<3> * stack) {
      const auto & size = stack->GetLargestPossibleRegion().GetSize();
      return std::to_string(size[0]) + " x " + std::to_string(size[1]);
    };
    for (const auto & [name, frames] : { std::pair("flats", GetFlats()), std::pair("darks", GetDarks()) })
      if (frames != nullptr && describe(frames) != describe(this->GetInput()))
        Fail(std::string("The ") + name + " are " + describe(frames) + " pixels, but the views are " +
             describe(this->GetInput()) + ".");
  }

  void EnlargeOutputRequestedRegion(itk::DataObject * /*output*/) override { RequestWholeAxis(*this->GetOutput(), 0); }

  void GenerateInputRequestedRegion() override
  {
    auto region = this->GetOutput()->GetRequestedRegion();
    region.PadByRadius(itk::Size<3>{ { 0, FlatFieldCorrector::Reach, 0 } });
    region.Crop(this->GetInput()->GetLargestPossibleRegion());
    const_cast<TInputImage *>(this->GetInput())->SetRequestedRegion(region);
  }

  // The flats and darks are requested in bands, and only when they have changed.
  void UpdateInputs() override
  {
    UpdateLeavingOnDevice(const_cast<TInputImage *>(this->GetInput()));
    GenerateInputRequestedRegion();
  }

  void GenerateData() override
  {
    // The views' own time is left out, because it changes with every streamed batch.
    const std::pair basis(std::max({ this->GetMTime(), GetSettingsTime(GetFlats()), GetSettingsTime(GetDarks()) }),
                          this->GetInput()->GetLargestPossibleRegion());
    if (!m_Corrector || basis != m_CorrectorBasis)
      m_Corrector = MakeCorrector();
    m_CorrectorBasis = basis;
    this->SetOutputPixels(m_Corrector->Correct(this->GetInputPixels(this->GetInput()),
                                               GetRequestedBand(*this->GetInput()),
                                               GetRequestedBand(*this->GetOutput())));
  }

private:
  static FlatFieldCorrector::Band GetRequestedBand(const itk::ImageBase<3> & stack)
  {
    const ByteBox box = MakeByteBox(stack.GetLargestPossibleRegion(), stack.GetRequestedRegion(), 1);
    return { box.start[1], box.size[1], box.start[2], box.size[2] };
  }

  FlatFieldCorrector MakeCorrector() const
  {
    const auto & size = this->GetInput()->GetLargestPossibleRegion().GetSize();
    const auto take = [&](const TReferenceImage * frames) {
      const auto fetch = [this, stack = const_cast<TReferenceImage *>(frames)](std::size_t firstRow, std::size_t rows) {
        auto band = stack->GetLargestPossibleRegion();
        band.SetIndex(1, band.GetIndex(1) + static_cast<itk::IndexValueType>(firstRow));
        band.SetSize(1, rows);
        stack->SetRequestedRegion(band);
        UpdateLeavingOnDevice(stack);
        stack->SetRequestedRegionToLargestPossibleRegion();
        return GetPixelsOnDevice(this->GetDevice(), stack, band);
      };
      return OpenBeam::Stack{ fetch, frames != nullptr ? frames->GetLargestPossibleRegion().GetSize(2) : 0 };
    };
    std::optional<OpenBeam> beam;
    if (!m_InputIsLineIntegrals)
      beam.emplace(this->GetDevice(), typeid(typename TReferenceImage::PixelType), std::array{ size[0], size[1] },
                   take(GetFlats()), m_FlatTimes, take(GetDarks()));
    return { this->GetDevice(), typeid(typename TInputImage::PixelType), { size[0], size[1], size[2] }, beam };
  }

  std::vector<double> m_FlatTimes;
  bool m_InputIsLineIntegrals = false;
  std::optional<FlatFieldCorrector> m_Corrector;
  std::pair<itk::ModifiedTimeType, itk::ImageRegion<3>> m_CorrectorBasis;
};

} // namespace lamino
