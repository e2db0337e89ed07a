#pragma once

#include "laminoBadPixelReport.h"
#include "laminoOpenBeam.h"

#include <optional>

#pragma GCC visibility push(default)
namespace lamino
{

/** The compiled core of FlatFieldCorrectionImageFilter. */
class FlatFieldCorrector
{
public:
  /** How many rows above and below a wholly bad row takes its values from. */
  static constexpr std::size_t Reach = 4;

  /** Whole rows of consecutive views, counted from the stack's first row and view. */
  struct Band
  {
    std::size_t firstRow;
    std::size_t rows;
    std::size_t firstView;
    std::size_t views;
  };

  /** What is known about the views. */
  struct Views
  {
    /** Columns, rows and views. */
    std::array<std::size_t, 3> size;
    /** Then it only replaces what is not finite. */
    bool areLineIntegrals;
    double saturation;
    /** As in Exposures. */
    std::vector<double> exposures;
    /** From the first up to the second. The input must then have all rows. */
    std::optional<std::array<std::size_t, 2>> airColumns;
  };

  /** Without a beam, the views are transmissions or line integrals. */
  FlatFieldCorrector(Device::Pointer device, const std::type_info & pixel, Views views, std::optional<OpenBeam> beam);

  /** The line integrals of `output`, from the pixels of the band `input`, which encloses it. */
  Buffer Correct(const Buffer & counts, const Band & input, const Band & output);

  BadPixelReport MakeReport() const;

private:
  Device::Pointer m_Device;
  ProgramSource m_Source;
  Views m_Views;
  std::optional<OpenBeam> m_Beam;
  Buffer m_CountersPerRow;
  std::vector<bool> m_IsRowProcessed;
};

} // namespace lamino
#pragma GCC visibility pop
