#include "laminoAlignmentCases.h"

#include "laminoArithmetic.h"
#include "laminoParallel.h"
#include "laminoPhantomProjectionSource.h"
#include "laminoTestImages.h"

#include <fmt/core.h>

#include <random>

namespace lamino::testing
{
namespace
{

using Draw = std::function<double(double, double)>;

/** A plate with pores and dense grains. */
Phantom MakeGrains(double width, const Draw & draw)
{
  const double half = 0.32 * width;
  const double thickness = draw(0.01, 0.03) * width;
  Phantom grains{ Shape::Box({ 0, 0, 0 }, { half, half, thickness }, 0.2 / thickness) };
  for (int grain = 0; grain < 600; ++grain)
    grains.push_back(Shape::Ball({ draw(-half, half), draw(-half, half), draw(-0.7, 0.7) * thickness },
                                 draw(0.002, 0.006) * width, draw(-0.2, 0.4) / thickness));
  return grains;
}

/** A mat of bars along x and y, above z = 0. */
Phantom MakeFibres(double width, const Draw & draw)
{
  Phantom fibres;
  for (int fibre = 0; fibre < 80; ++fibre)
  {
    std::array size{ draw(0.003, 0.008) * width, draw(0.003, 0.008) * width, draw(0.003, 0.008) * width };
    size[fibre % 2] = draw(0.03, 0.1) * width;
    fibres.push_back(Shape::Box({ draw(-0.25, 0.25) * width, draw(-0.25, 0.25) * width, draw(0, 0.04) * width }, size,
                                draw(3, 10) / width));
  }
  return fibres;
}

/** A thick wafer with a regular grid of vias, a few of which are missing. */
Phantom MakeVias(double width, const Draw & draw)
{
  const double pitch = draw(0.03, 0.05) * width;
  const double thickness = draw(0.02, 0.05) * width;
  Phantom vias{ Shape::Cylinder({ 0, 0, 0 }, 0.45 * width, thickness, 0.25 / thickness) };
  for (int row = -6; row <= 6; ++row)
    for (int column = -6; column <= 6; ++column)
      if (draw(0, 1) > 0.1)
        vias.push_back(Shape::Cylinder({ column * pitch, row * pitch, 0 }, 0.15 * pitch, thickness, 0.3 / thickness));
  return vias;
}

/** A sheet with large, faint cells that overlap. */
Phantom MakeTissue(double width, const Draw & draw)
{
  Phantom tissue{ Shape::Cylinder({ 0, 0, 0 }, 0.45 * width, 0.03 * width, 4 / width) };
  for (int cell = 0; cell < 200; ++cell)
    tissue.push_back(Shape::Ball({ draw(-0.3, 0.3) * width, draw(-0.3, 0.3) * width, draw(-0.01, 0.01) * width },
                                 draw(0.008, 0.02) * width, draw(-1, 1) / width));
  return tissue;
}

/** Normal noise as from `photons` in the open beam, and an error of `stripes` in every pixel and in every column. */
void AddNoiseAndStripes(ProjectionImage & views, double photons, double stripes, unsigned int seed)
{
  const auto size = views.GetBufferedRegion().GetSize();
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  const auto drawMany = [&](std::size_t count, double sigma) {
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return static_cast<float>(sigma) * normal(random); });
    return values;
  };
  const auto ofColumns = drawMany(size[0], stripes);
  const auto ofPixels = drawMany(size[0] * size[1], stripes);
  // Drawing each pixel's noise afresh would take longer than all the rest, so each row takes a random run of these.
  const auto noise = drawMany((1U << 22U) + size[0], 1 / std::sqrt(photons));
  ParallelFor(size[2], [&](std::size_t view) {
    std::mt19937 own(seed * 100000 + view);
    float * pixel = views.GetBufferPointer() + view * ofPixels.size();
    for (std::size_t row = 0; row < size[1]; ++row)
      for (std::size_t column = 0, start = own() >> 10U; column < size[0]; ++column, ++pixel)
        *pixel += std::exp(*pixel / 2) * noise[start + column] + ofColumns[column] + ofPixels[row * size[0] + column];
  });
}

} // namespace

AlignmentCase::AlignmentCase(unsigned int seed, std::size_t width)
{
  std::mt19937 random(seed);
  const Draw draw = [&](double low, double high) { return low + (high - low) * std::ldexp(random(), -32); };
  const auto columns = static_cast<double>(width);
  const double sampleWidth = columns * (seed % 2 == 0 ? draw(0.7, 0.85) : draw(2, 3));
  const std::vector<std::pair<const char *, std::function<Phantom(double, const Draw &)>>> kinds{
    { "balls", [&](double size, const Draw &) { return MakeBallsPhantom(size, 100, seed); } },
    { "board", [](double size, const Draw &) { return MakeBoardPhantom(size); } },
    { "grains", MakeGrains },
    { "fibres", MakeFibres },
    { "vias", MakeVias },
    { "tissue", MakeTissue }
  };
  const auto & kind = kinds[seed / 2 % kinds.size()];
  const Phantom phantom = kind.second(sampleWidth, draw);
  const double tilt = draw(15, 65) * (draw(0, 1) < 0.5 ? -1 : 1);
  const auto viewCount = static_cast<std::size_t>(columns * draw(0.6, 1.2));
  const itk::Size<2> detector{ { width, static_cast<std::size_t>(columns * draw(0.5, 0.9)) } };
  const double photons = std::pow(10, draw(2.7, 4.3));
  truth->SetTilt(Radians(tilt));
  truth->SetRoll(Radians(draw(-2, 2)));
  truth->SetCenter((columns - 1) / 2 + draw(-0.1, 0.1) * columns);
  truth->SetFullTurn(viewCount);
  guess->SetTilt(Radians(tilt + draw(-3, 3)));
  guess->SetFullTurn(viewCount);

  auto source = PhantomProjectionSource::New();
  source->SetGeometry(truth);
  source->SetPhantom(phantom);
  source->SetDetectorSize(detector);
  views = Run(source);
  AddNoiseAndStripes(*views, photons, draw(0.005, 0.03), seed);
  description = fmt::format("{:<5}{:<7}{:<5}{:>5} x{:>4} x{:>5}, tilt {:3.0f}, {:5.0f} photons", seed, kind.first,
                            seed % 2 == 0 ? "" : "wide", width, detector[1], viewCount, tilt, photons);
}

std::array<double, 3> AlignmentCase::GetErrors(const Alignment & found) const
{
  return { found.center.value - *truth->GetCenter(), Degrees(found.tilt.value - truth->GetTilt()),
           Degrees(found.roll.value - truth->GetRoll()) };
}

bool AlignmentCase::AreSmall(const std::array<double, 3> & errors)
{
  return std::abs(errors[0]) <= 0.25 && std::abs(errors[1]) <= 0.2 && std::abs(errors[2]) <= 0.1;
}

} // namespace lamino::testing
