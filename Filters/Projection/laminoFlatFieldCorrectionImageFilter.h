#pragma once

#include "laminoDeviceImageFilter.h"
#include "laminoFlatFieldCorrector.h"
#include "laminoGeometry.h"

#include <optional>

#pragma GCC visibility push(default)
namespace lamino
{

/** Turns detector counts into line integrals: -log((counts - dark) / (flat - dark)), with the means of the flat and
 * dark frames. Those leave out flats without beam, and darks with beam.
 *
 * A pixel is bad when it or its flat is not above its dark, is saturated or is not finite, or when it is dead or hot in
 * the flats or darks. Bad pixels are interpolated along their row. A wholly bad row takes its values from up to four
 * rows away, and is zero failing that. */
template <typename TInputImage, typename TReferenceImage = TInputImage>
class FlatFieldCorrectionImageFilter : public DeviceImageFilter<TInputImage, ProjectionImage>
{
public:
  laminoObjectMacro(FlatFieldCorrectionImageFilter, DeviceImageFilter);
  using Superclass = DeviceImageFilter<TInputImage, ProjectionImage>;

  /** A stack of frames with beam and no sample. */
  itkSetInputMacro(Flats, TReferenceImage);
  itkGetInputMacro(Flats, TReferenceImage);

  /** When each flat was taken, in views since the first, in ascending order. Flats of one time are averaged, and the
   * views between two times get a blend of both. Empty, the default, averages all. */
  laminoSetMacro(FlatTimes, std::vector<double>);

  /** A stack of frames without beam. Optional: the dark is zero without it. */
  itkSetInputMacro(Darks, TReferenceImage);
  itkGetInputMacro(Darks, TReferenceImage);

  /** Says that the input is corrected already. Then only pixels that are not finite change, and no flats are needed. */
  itkSetMacro(InputIsLineIntegrals, bool);
  itkGetConstMacro(InputIsLineIntegrals, bool);
  itkBooleanMacro(InputIsLineIntegrals);

  /** Says that the input is divided by its flats already, so that none are needed. */
  itkSetMacro(InputIsTransmission, bool);
  itkGetConstMacro(InputIsTransmission, bool);
  itkBooleanMacro(InputIsTransmission);

  /** For frames that got unequal amounts of beam. */
  laminoSetMacro(Exposures, Exposures);

  /** Columns that see only the open beam, from the first up to the second, counted from the input's first. Each view is
   * scaled to a transmission of 1 there, whatever its exposure. All rows of the input are then requested. */
  laminoSetMacro(AirColumns, std::optional<std::array<std::size_t, 2>>);

  /** The counts from which on the pixels of the views, and those of the flats and darks, are bad. The defaults are
   * their types' largest values. That of uint32 is bad in floats too. */
  laminoSetMacro(Saturation, std::array<double, 2>);

  /** Covers all regions produced since the filter, its flats or its darks last changed, each pixel once. */
  BadPixelReport GetBadPixelReport() const { return m_Corrector ? m_Corrector->MakeReport() : BadPixelReport(); }

protected:
  FlatFieldCorrectionImageFilter() = default;

  void VerifyInputInformation() const override
  {
    if (m_InputIsLineIntegrals && (m_InputIsTransmission || m_AirColumns))
      Fail("Line integrals are no transmissions, and take no air columns.");
    if (!UsesFlats())
      return;
    if (GetFlats() == nullptr)
      Fail("Flat-field correction needs flats. Call SetFlats(), or for corrected data InputIsTransmissionOn() or "
           "InputIsLineIntegralsOn().");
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
    if (m_AirColumns)
      RequestWholeAxis(*const_cast<TInputImage *>(this->GetInput()), 1);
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
  bool UsesFlats() const { return !m_InputIsLineIntegrals && !m_InputIsTransmission; }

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
    if (UsesFlats())
      beam.emplace(this->GetDevice(), typeid(typename TReferenceImage::PixelType), std::array{ size[0], size[1] },
                   take(GetFlats()), m_FlatTimes, take(GetDarks()), m_Exposures, m_Saturation[1]);
    return { this->GetDevice(),
             typeid(typename TInputImage::PixelType),
             { { size[0], size[1], size[2] },
               m_InputIsLineIntegrals,
               m_Saturation[0],
               UsesFlats() ? m_Exposures.views : std::vector<double>(),
               m_AirColumns },
             beam };
  }

  std::vector<double> m_FlatTimes;
  bool m_InputIsLineIntegrals = false;
  bool m_InputIsTransmission = false;
  Exposures m_Exposures;
  std::optional<std::array<std::size_t, 2>> m_AirColumns;
  std::array<double, 2> m_Saturation{ static_cast<double>(std::numeric_limits<typename TInputImage::PixelType>::max()),
                                      static_cast<double>(
                                        std::numeric_limits<typename TReferenceImage::PixelType>::max()) };
  std::optional<FlatFieldCorrector> m_Corrector;
  std::pair<itk::ModifiedTimeType, itk::ImageRegion<3>> m_CorrectorBasis;
};

} // namespace lamino
#pragma GCC visibility pop
