#pragma once

#include "laminoOpenBeam.h"

#include <optional>

namespace lamino
{

struct BadPixelReport
{
  std::size_t processedPixels = 0;
  std::size_t replacedPixels = 0;
  /** The views in which every processed pixel was bad, or which are black among bright ones, counted from the stack's
   * first. */
  std::vector<std::size_t> blankViews;
};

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

  /** `stackSize` is (columns, rows, views). Without a beam it only replaces what is not finite. */
  FlatFieldCorrector(Device::Pointer device,
                     const std::type_info & pixel,
                     const std::array<std::size_t, 3> & stackSize,
                     std::optional<OpenBeam> beam);

  /** The line integrals of `output`, from the pixels of the band `input`, which encloses it. */
  Buffer Correct(const Buffer & counts, const Band & input, const Band & output);

  BadPixelReport MakeReport() const;

private:
  Device::Pointer m_Device;
  ProgramSource m_Source;
  std::array<std::size_t, 3> m_StackSize;
  std::optional<OpenBeam> m_Beam;
  Buffer m_CountersPerRow;
  std::vector<bool> m_IsRowProcessed;
};

} // namespace lamino
