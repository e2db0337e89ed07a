#pragma once

#include "laminoKernel.h"

namespace lamino
{

struct BadPixelReport
{
  std::size_t processedPixels = 0;
  std::size_t replacedPixels = 0;
  /** The views in which every processed pixel was bad, counted from the stack's first. */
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

  /** `stackSize` is (columns, rows, views). With `isLineIntegrals` it only replaces what is not finite. */
  FlatFieldCorrector(Device::Pointer device,
                     const std::type_info & pixel,
                     const std::type_info & reference,
                     const std::array<std::size_t, 3> & stackSize,
                     bool isLineIntegrals);

  /** Averages whole frames. `darks` may be empty. */
  void SetReferences(const Buffer & flats, std::size_t flatCount, const Buffer & darks, std::size_t darkCount);

  /** The line integrals of `output`, from the pixels of the band `input`, which encloses it. */
  Buffer Correct(const Buffer & counts, const Band & input, const Band & output);

  BadPixelReport MakeReport() const;

private:
  Device::Pointer m_Device;
  ProgramSource m_Source;
  std::array<std::size_t, 3> m_StackSize;
  Buffer m_Dark;
  Buffer m_Range;
  Buffer m_ReplacedPerRow;
  std::vector<bool> m_IsRowProcessed;
};

} // namespace lamino
