#include "laminoCorrectedScan.h"

#include "laminoArithmetic.h"
#include "laminoBinningImageFilter.h"
#include "laminoCorrection.h"
#include "laminoDetectorCropImageFilter.h"
#include "laminoFlatFieldCorrectionImageFilter.h"
#include "laminoScanContents.h"
#include "laminoScanSample.h"
#include "laminoShifts.h"
#include "laminoStageMotion.h"
#include "laminoVectorFile.h"

#include <fmt/format.h>

namespace lamino
{
namespace
{

ViewKind GetViewKind(const CorrectionOptions & options, const Scan & scan)
{
  const ScanOptions & files = scan.GetOptions();
  const bool namesReferences = !(files.flats + files.flatsAfter + files.darks).empty();
  if (options.lineIntegrals && options.transmission)
    Fail("Give only one of `line-integrals` and `transmission`.");
  if (options.lineIntegrals && (namesReferences || files.airColumns))
    Fail("`line-integrals` are corrected already, and take no flats, darks or air columns.");
  if (options.transmission && namesReferences)
    Fail("Views with `transmission` are normalised already, and take no flats or darks.");
  if (options.lineIntegrals || options.transmission)
    return options.lineIntegrals ? ViewKind::LineIntegrals : ViewKind::Transmission;
  if (scan.GetContents().flats.empty())
    Fail(fmt::format("'{}' has no flats. Give `flats` or `air-columns`, or `transmission` if its views are divided by "
                     "their flats already, or `line-integrals` if the logarithm is taken too.",
                     files.path));
  return ViewKind::Counts;
}

} // namespace

template <typename TFilter>
void CorrectedScan::Append(const itk::SmartPointer<TFilter> & filter)
{
  if constexpr (std::is_same_v<typename TFilter::InputImageType, ProjectionImage>)
    if (m_Output != nullptr)
      filter->SetInput(m_Output);
  m_Output = filter->GetOutput();
  m_DeviceSetters.emplace_back([filter](const Device::Pointer & device) { filter->SetDevice(device); });
}

template <typename TPixel>
void CorrectedScan::AddFlatField()
{
  const auto views = m_Scan.ReadViews<TPixel>(m_Window);
  auto correct = FlatFieldCorrectionImageFilter<itk::Image<TPixel, 3>, ProjectionImage>::New();
  correct->SetInput(views->GetOutput());
  correct->SetInputIsLineIntegrals(m_Options.lineIntegrals);
  correct->SetInputIsTransmission(m_Options.transmission);
  correct->SetAirColumns(GetScanOptions().airColumns);
  correct->SetSaturation(m_Scan.GetSaturation());
  m_Sources.emplace_back(views);
  m_Reader = views;
  m_FirstFilter = correct;
  m_PixelBytes = sizeof(TPixel);
  if (GetViewKind(m_Options, m_Scan) == ViewKind::Counts)
  {
    const auto flats = m_Scan.ReadFlats(m_Window);
    const auto darks = m_Scan.ReadDarks(m_Window);
    correct->SetExposures(m_Scan.GetExposures());
    correct->SetFlats(flats->GetOutput());
    correct->SetFlatTimes(m_Scan.GetFlatTimes());
    correct->SetDarks(darks ? darks->GetOutput() : nullptr);
    flats->ReleaseDataFlagOn();
    if (darks)
      darks->ReleaseDataFlagOn();
    m_Sources.insert(m_Sources.end(), { flats.GetPointer(), darks.GetPointer() });
  }
  m_Report = [correct] { return correct->GetBadPixelReport(); };
  Append(correct);
}

ViewVectors CorrectedScan::ReadChosenVectors() const
{
  const ViewVectors all = ReadVectorFile(GetScanOptions().beam.vectors, GetScanOptions().beam.vectorsAreCone);
  if (all.views.size() != m_Scan.GetStoredSize()[2])
    Fail(fmt::format("'{}' has vectors for {} views, but the scan has {}.", GetScanOptions().beam.vectors,
                     all.views.size(), m_Scan.GetStoredSize()[2]));
  ViewVectors chosen{ TakeEvery(all.views, GetScanOptions().viewStep), all.isCone };
  for (auto & vectors : chosen.views)
    for (std::size_t index = 6; index < vectors.size(); ++index)
      vectors[index] *= GetBinning(index < 9 ? 0 : 1);
  return chosen;
}

CorrectedScan::CorrectedScan(const ScanOptions & scan, const CorrectionOptions & corrections)
  : m_Options(corrections)
  , m_Scan(scan)
  , m_AreShiftsTotal(!scan.beam.foundShifts.empty())
{
  const auto angles =
    scan.beam.vectors.empty() ? m_Scan.ReadStoredAngles() : std::vector<double>(m_Scan.GetStoredSize()[2]);
  m_Angles = TakeEvery(angles, scan.viewStep);
  m_Stage = std::make_shared<const StageMotion>(m_Scan, angles);
  m_Shifts = m_Scan.ReadShifts();
  if (!scan.beam.vectors.empty())
    m_Vectors = ReadChosenVectors();
  Connect();
  const ScanSample sample(m_Scan, GetViewKind(m_Options, m_Scan));
  sample.Verify();
  m_SampledBadShare = sample.FindBadShare();
  m_Warnings = m_Scan.GetContents().warnings;
  for (const auto & doubts : { m_Stage->GetWarnings(), sample.ListDoubts() })
    m_Warnings.insert(m_Warnings.end(), doubts.begin(), doubts.end());
}

CorrectedScan::CorrectedScan(const CorrectedScan & other)
  : m_Options(other.m_Options)
  , m_Scan(other.m_Scan)
  , m_Angles(other.m_Angles)
  , m_Vectors(other.m_Vectors)
  , m_Shifts(other.m_Shifts)
  , m_AreShiftsTotal(other.m_AreShiftsTotal)
  , m_Stage(other.m_Stage)
  , m_Warnings(other.m_Warnings)
  , m_SampledBadShare(other.m_SampledBadShare)
  , m_IsGlance(other.m_IsGlance)
{
  Connect();
}

CorrectedScan::CorrectedScan(const CorrectedScan & other, std::size_t step)
  : m_Options(other.m_Options)
  , m_Scan(other.m_Scan.Thin(step))
  , m_Angles(TakeEvery(other.m_Angles, step))
  , m_Vectors(other.m_Vectors)
  , m_Shifts(other.m_Shifts)
  , m_AreShiftsTotal(other.m_AreShiftsTotal)
  , m_Stage(other.m_Stage)
  , m_IsGlance(true)
{
  if (m_Vectors)
    m_Vectors->views = TakeEvery(m_Vectors->views, step);
  Connect();
}

CorrectedScan::~CorrectedScan() = default;

void CorrectedScan::Connect()
{
  // The corrections read what they need beyond the chosen rows and columns, so that a quick look shows the same.
  const auto stored = itk::ImageRegion<3>(m_Scan.GetStoredSize()).Slice(2);
  m_Window = GetScanOptions().airColumns ? stored : m_Scan.GetRegion().Slice(2);
  for (const auto & [place, kind] : GetRegistry<CorrectionKind>())
    if (Correction correction = kind.make(*this); correction.filter && !(m_IsGlance && correction.onlyRemovesBlemishes))
      m_Window.PadByRadius(m_Corrections.emplace_back(std::move(correction)).reach);
  m_Window.Crop(stored);

  // Narrow pixels upload faster. The rest take no more room as floats.
  if (m_Scan.GetPixelType() == PixelType::Of<std::uint8_t>())
    AddFlatField<std::uint8_t>();
  else if (m_Scan.GetPixelType() == PixelType::Of<std::uint16_t>())
    AddFlatField<std::uint16_t>();
  else if (m_Scan.GetPixelType().ConvertsTo(PixelType::Of<std::int16_t>()))
    AddFlatField<std::int16_t>();
  else
    AddFlatField<float>();
  for (const Correction & correction : m_Corrections)
    Append(correction.filter);
  if (m_Window != m_Scan.GetRegion().Slice(2))
  {
    auto crop = DetectorCropImageFilter::New();
    crop->SetRegion(m_Scan.GetRegion());
    Append(crop);
  }
  if (const std::size_t width = m_Scan.GetRegion().GetSize(0); m_Options.bin == 0 || m_Options.bin > width)
    Fail(fmt::format("The binning is {}, but must be from 1 to the {} columns.", m_Options.bin, width));
  if (m_Options.bin > 1)
  {
    auto binning = BinningImageFilter::New();
    binning->SetFactor(m_Options.bin);
    m_Binning = binning;
    Append(binning);
  }
  m_Output->UpdateOutputInformation();
}

void CorrectedScan::SetDevice(const Device::Pointer & device)
{
  for (const auto & set : m_DeviceSetters)
    set(device);
}

void CorrectedScan::StartReading(const ProjectionImage::RegionType & region)
{
  m_Output->SetRequestedRegion(region);
  m_Output->PropagateRequestedRegion();
  m_Reader->StartReading();
}

bool CorrectedScan::HasOwnPass() const
{
  return std::ranges::any_of(m_Corrections, std::mem_fn(&Correction::hasOwnPass));
}

void CorrectedScan::ObserveOwnPass(const ProgressCallback & progress)
{
  for (const Correction & correction : m_Corrections)
    if (itk::ProcessObject * filter = correction.filter; correction.hasOwnPass)
    {
      filter->RemoveAllObservers();
      filter->AddObserver(itk::ProgressEvent(), [progress, filter](const itk::EventObject &) {
        // The other updates only start and end.
        if (const double fraction = filter->GetProgress(); progress && fraction > 0 && fraction < 1)
          progress(fraction);
      });
    }
}

void CorrectedScan::SetShifts(std::vector<Shift> shifts)
{
  m_Shifts = std::move(shifts);
  m_AreShiftsTotal = !m_Shifts.empty();
}

std::vector<Shift> CorrectedScan::SubtractTranslations(std::vector<Shift> total, double tilt, double roll) const
{
  return SumShifts(std::move(total), m_Stage->MakeShifts(tilt, roll), -1);
}

Geometry::Pointer CorrectedScan::MakeGeometry(double tilt, double roll, double center, double centerRow) const
{
  auto geometry = Geometry::New();
  geometry->SetTilt(tilt);
  geometry->SetRoll(roll);
  geometry->SetCenter(m_Binning != nullptr ? m_Binning->ToOutputIndex(0, center) : center);
  geometry->SetCenterRow(m_Binning != nullptr ? m_Binning->ToOutputIndex(1, centerRow) : centerRow);
  geometry->SetAngles(m_Angles);
  geometry->SetConeBeam(m_Scan.GetCone());
  geometry->SetDetectorPitch(GetScanOptions().beam.detectorPitch);
  geometry->SetDetectorYaw(GetScanOptions().beam.detectorYaw);
  auto shifts = TakeEvery(m_AreShiftsTotal ? m_Shifts : SumShifts(m_Shifts, m_Stage->MakeShifts(tilt, roll)),
                          GetScanOptions().viewStep);
  for (Shift & shift : shifts)
    shift = { shift[0] / GetBinning(0), shift[1] / GetBinning(1) };
  geometry->SetShifts(shifts);
  if (m_Vectors)
    geometry->SetVectors(*m_Vectors);
  geometry->Verify(m_Angles.size());
  return geometry;
}

double CorrectedScan::GetBinning(unsigned int axis) const
{
  return static_cast<double>(std::min(m_Options.bin, m_Scan.GetRegion().GetSize(axis)));
}

double CorrectedScan::ToStoredColumn(double column) const
{
  return m_Binning != nullptr ? (column - m_Binning->ToOutputIndex(0, 0)) * static_cast<double>(m_Options.bin) : column;
}

double CorrectedScan::GetStoredMiddle(unsigned int axis) const
{
  return static_cast<double>(m_Scan.GetStoredSize()[axis] - 1) / 2;
}

std::vector<std::string> CorrectedScan::GetNotes() const
{
  std::vector<std::string> notes = m_Scan.GetContents().notes;
  if (!m_AreShiftsTotal)
    notes.insert(notes.end(), m_Stage->GetNotes().begin(), m_Stage->GetNotes().end());
  for (const Correction & correction : m_Corrections)
    if (!correction.note.empty())
      notes.push_back(correction.note);
  return notes;
}

std::optional<double> CorrectedScan::GetCenterHint() const
{
  const Instrument & stated = m_Scan.GetContents().instrument;
  return stated.axisColumn && stated.flips.value_or(Flips()).columns ? 2 * GetStoredMiddle(0) - *stated.axisColumn
                                                                     : stated.axisColumn;
}

bool CorrectedScan::StatesHalfAcquisition() const
{
  return m_Scan.GetContents().instrument.isHalfAcquisition;
}

BadPixelReport CorrectedScan::GetBadPixelReport() const
{
  BadPixelReport report = m_Report();
  for (const Correction & correction : m_Corrections)
    if (correction.report)
      correction.report(report);
  return report;
}

std::string CorrectedScan::WarnOfBadPixels(const BadPixelReport & report) const
{
  const double bad =
    static_cast<double>(report.replacedPixels) / static_cast<double>(std::max<std::size_t>(report.processedPixels, 1));
  const double blank = static_cast<double>(report.blankViews.size()) / static_cast<double>(m_Angles.size());
  const double share = (bad - blank) / (1 - blank);
  return share > m_SampledBadShare + 0.05
           ? fmt::format("Of the pixels that were used, {:.0f}% are saturated or otherwise bad, and are interpolated.",
                         100 * share)
           : "";
}

std::set<std::size_t> CorrectedScan::FindBlankViews() const
{
  const auto blank = GetBadPixelReport().blankViews;
  if (blank.size() == m_Angles.size())
    FailForBadPixels(GetScanOptions().path, 1, GetViewKind(m_Options, m_Scan));
  return { blank.begin(), blank.end() };
}

} // namespace lamino
