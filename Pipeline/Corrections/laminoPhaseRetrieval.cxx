#include "laminoCorrection.h"
#include "laminoFFT.h"
#include "laminoFourierPlanes.h"
#include "laminoPaganinImageFilter.h"
#include "laminoScanContents.h"
#include "laminoStatistics.h"

#include <fmt/core.h>
#include <vnl/vnl_cross.h>

namespace lamino
{
namespace
{

OptionTable ListOptions(CorrectionOptions & options)
{
  return { { "paganin", "DELTA_OVER_BETA", "Retrieve the phase", "", Bind(options.deltaOverBeta) },
           { "energy", "KEV", "For phase retrieval", "the file's", Bind(options.energy) },
           { "propagation-distance", "MM", "Likewise, from the sample to the detector", "the file's",
             Bind(options.propagationDistance) } };
}

/** From the source to the origin and to the detector, along the detector's normal, in the median view. */
ConeBeam MeasureCone(const ViewVectors & vectors)
{
  std::vector<double> toAxis;
  std::vector<double> toDetector;
  for (const ViewVectors::View & view : vectors.views)
  {
    const auto get = [&](std::size_t index) { return vnl_vector_fixed<double, 3>(&view[3 * index]); };
    const auto normal = vnl_cross_3d(get(2), get(3)).normalize();
    toAxis.push_back(std::abs(dot_product(get(0), normal)));
    toDetector.push_back(std::abs(dot_product(get(0) - get(1), normal)));
  }
  return { FindMedian(toAxis), FindMedian(toDetector) };
}

Correction Make(const CorrectedScan & views)
{
  const CorrectionOptions & options = views.GetCorrectionOptions();
  const Scan & scan = views.GetScan();
  const auto & vectors = views.GetVectors();
  if (!options.deltaOverBeta && !options.energy && !options.propagationDistance)
    return {};
  if (!options.deltaOverBeta)
    Fail("`energy` and `propagation-distance` need `paganin`.");
  const Instrument & stated = scan.GetContents().instrument;
  const auto cone = vectors && vectors->isCone ? MeasureCone(*vectors) : scan.GetCone();
  const auto energy = options.energy ? options.energy : stated.energy;
  // The pixel size of a beam that counts as parallel is the sample's, so the distance is scaled here too.
  std::optional<double> distance;
  if (options.propagationDistance)
    distance = *options.propagationDistance / scan.GetParallelMagnification();
  else if (scan.GetCone())
    distance = cone->sourceToDetector - cone->sourceToAxis;
  else if (stated.effectiveDistance && !cone)
    distance = stated.effectiveDistance;
  else if (stated.detectorDistance)
    distance = *stated.detectorDistance / scan.GetParallelMagnification();
  if (!energy || !distance)
    Fail(fmt::format("Phase retrieval needs {}{}{}, which the scan does not state with a unit.",
                     energy ? "" : "`energy`", energy || distance ? "" : " and ",
                     distance ? "" : "`propagation-distance`"));
  if (!scan.GetPixelSize())
    Fail("Phase retrieval needs the detector's pixel size. Give `pixel-size`.");
  auto paganin = PaganinImageFilter::New();
  paganin->SetDeltaOverBeta(*options.deltaOverBeta);
  paganin->SetEnergy(*energy);
  paganin->SetPropagationDistance(*distance);
  paganin->SetMagnification(cone ? cone->sourceToDetector / cone->sourceToAxis : 1);
  paganin->InPlaceOn();
  const itk::Size<2> reach{ { paganin->GetReach(scan.GetSpacing()[0]), paganin->GetReach(scan.GetSpacing()[1]) } };
  Correction retrieval{ paganin, reach };
  retrieval.needsAllRows = true;
  retrieval.copies = 1;
  retrieval.addNeeds = [reach](const CorrectionSizes & sizes, CorrectionNeeds & needs) {
    // Two padded views, which VkFFT may copy.
    const auto pad = [&](unsigned int axis) {
      return GetFastFFTLength(std::min(sizes.stack[axis] + 2 * reach[axis], 3 * sizes.stack[axis]));
    };
    const std::size_t pair = pad(0) * pad(1) * sizeof(cl_float2);
    needs.device += 2 * std::max(pair, FourierPlanes::GetScratchLimit(sizes.device));
    needs.largestBuffer = std::max(needs.largestBuffer, pair);
  };
  if (!options.energy || !options.propagationDistance)
    retrieval.note = fmt::format("Phase retrieval takes {:g} keV and a distance of {:g} mm.", *energy, *distance);
  return retrieval;
}

const Registration<CorrectionKind> Kind({ 30 }, { ListOptions, Make });

} // namespace

} // namespace lamino
