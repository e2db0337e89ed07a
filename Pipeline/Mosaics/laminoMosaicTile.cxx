#include "laminoMosaicTile.h"

#include "laminoAttempt.h"
#include "laminoRecord.h"
#include "laminoVolumeFile.h"

#include <fmt/format.h>
#include <vnl/vnl_inverse.h>

#include <numeric>
#include <toml++/toml.h>

namespace lamino::mosaic
{
namespace
{

template <std::size_t VCount>
std::optional<std::array<double, VCount>> FindNumbers(const toml::table & record, const char * key)
{
  const auto node = record["derived"][key];
  if (!node)
    return std::nullopt;
  std::array<double, VCount> numbers{};
  for (std::size_t index = 0; index < VCount; ++index)
    if (numbers[index] = node[index].value_or(std::nan("")); !std::isfinite(numbers[index]) || node[VCount])
      Fail(fmt::format("its '{}' is not {} numbers.", key, VCount));
  return numbers;
}

/** Moves values by `shift`, of at most half a voxel, along the axis whose neighbours lie `stride` apart. Each result
 * lands two voxels earlier. It is cubic, and beside a gap linear or the nearest value. */
void Interpolate(Voxels & values, std::size_t stride, double shift)
{
  const auto t = static_cast<float>(std::abs(shift));
  const std::array taps{ -t * (1 - t) * (1 - t) / 2, 1 + t * t * (3 * t - 5) / 2, t * (1 + t * (4 - 3 * t)) / 2,
                         -t * t * (1 - t) / 2 };
  const auto step = static_cast<std::ptrdiff_t>(stride) * (shift > 0 ? -1 : 1);
  // Through a buffer, which the compiler can tell from the source.
  std::array<float, 1024> moved{};
  for (std::size_t first = 0, end = values.size() - 4 * stride; first < end; first += moved.size())
  {
    const std::size_t count = std::min(moved.size(), end - first);
    const float * at = &values[first + 2 * stride];
    for (std::size_t index = 0; index < count; ++index, ++at)
    {
      const float cubic = taps[0] * at[-step] + taps[1] * at[0] + taps[2] * at[step] + taps[3] * at[2 * step];
      const float linear = at[0] + t * (at[step] - at[0]);
      const float plain = std::isnan(linear) ? at[0] : linear;
      moved[index] = std::isnan(cubic) ? plain : cubic;
    }
    std::copy_n(moved.begin(), count, &values[first]);
  }
  values.resize(values.size() - 4 * stride);
}

} // namespace

Tile::Tile(const std::string & path)
  : name(path)
{
  const auto source = OpenVolume(path);
  const auto & grid = *source->GetOutput();
  steps = grid.GetDirection().GetVnlMatrix();
  for (unsigned int axis = 0; axis < 3; ++axis)
    steps.scale_column(axis, grid.GetSpacing()[axis]);
  origin.copy_in(grid.GetOrigin().data());

  ScanOptions options;
  options.path = path;
  const ScanContents contents = OpenScanContents(options);
  reader = contents.views.reader;
  if (contents.readAngles || contents.views.indices.size() != reader->GetHeader().size[2])
    Fail(fmt::format("'{}' is a scan, not a volume. Reconstruct each tile first.", path));
  const Calibration stated = ReadCalibration(path, contents);
  unit = stated.unit.empty() ? "mm" : stated.unit;
  isCentred = Vector(stated.origin.data()) != origin;

  std::string record;
  try
  {
    record = ReadRecord(path);
  }
  catch (const itk::ExceptionObject &)
  {
    return;
  }
  Attempt("read the record of", path, [&] { ReadStatements(record); });
}

void Tile::ReadStatements(const std::string & record)
try
{
  const toml::table table = toml::parse(record);
  if (const auto numbers = FindNumbers<3>(table, "stage"))
    stage.emplace(numbers->data());
  const auto heights = FindNumbers<2>(table, "field-heights");
  const auto radii = FindNumbers<5>(table, "field-radii");
  m_IsMosaic = table.contains("volumes");
  if (heights && radii)
    m_Field = { steps, origin, *heights, *radii };
  else if (!m_IsMosaic)
  {
    const auto & size = reader->GetHeader().size;
    const Matrix upright =
      Matrix(0.0).set_diagonal(Vector(steps.get_column(0).two_norm(), steps.get_column(1).two_norm(), 0).as_vector());
    m_Field = { upright, upright * Vector(size[0] - 1, size[1] - 1, 0) / -2.0, {}, {} };
    m_Field->radii.fill(std::min(upright(0, 0) * size[0], upright(1, 1) * size[1]) / 2);
  }
}
catch (const toml::parse_error & error)
{
  Fail(fmt::format("{}.", error.description()));
}

void Tile::VerifyLike(const Tile & other) const
{
  const auto refuse = [&](const std::string & what) {
    Fail(fmt::format("'{}' and '{}' differ in their {}. Reconstruct all tiles alike.", other.name, name, what));
  };
  if (unit != other.unit && FindUnitRatio(unit, other.unit) != 1)
    refuse(fmt::format("units, {} and {}", other.unit, unit));
  // Formats round differently, which may add up to this much of a voxel across a tile.
  const auto tolerance = [&](unsigned int axis) { return 0.02 / static_cast<double>(reader->GetHeader().size[axis]); };
  for (unsigned int axis = 0; axis < 3; ++axis)
    if (const double own = steps.get_column(axis).two_norm(), others = other.steps.get_column(axis).two_norm();
        std::abs(own / others - 1) > tolerance(axis))
      refuse(fmt::format("spacings along {}, {:.7g} and {:.7g}", "xyz"[axis], others, own));
  const Matrix change = vnl_inverse(other.steps) * steps - Matrix().set_identity();
  for (unsigned int axis = 0; axis < 3; ++axis)
    if (change.get_column(axis).inf_norm() > tolerance(axis))
      refuse("directions");
}

Region Tile::GetRegion() const
{
  return { { { std::lround(corner[0]), std::lround(corner[1]), std::lround(corner[2]) } }, reader->GetHeader().size };
}

void Tile::FindDepths(const Vector & first, Voxels & depths) const
{
  if (!m_Field)
    return std::fill(depths.begin(), depths.end(), 1.0F);
  const auto getRadius = [&heights = m_Field->heights, &radii = m_Field->radii](double z) {
    const double knot = heights[0] == heights[1] ? 0 : 4 * (z - heights[0]) / (heights[1] - heights[0]);
    const auto lower = static_cast<std::size_t>(std::clamp(knot, 0.0, 3.0));
    const double share = std::clamp(knot - static_cast<double>(lower), 0.0, 1.0);
    return static_cast<float>(std::max(radii[lower] + share * (radii[lower + 1] - radii[lower]), 0.0));
  };
  const Vector start = m_Field->origin + m_Field->steps * first;
  const Vector step = m_Field->steps.get_column(0);
  const auto count = static_cast<int>(depths.size());
  if (step[2] == 0)
    std::ranges::fill(depths, getRadius(start[2]));
  else
    for (int index = 0; index < count; ++index)
      depths[index] = getRadius(start[2] + index * step[2]);
  const std::array<float, 4> line{ static_cast<float>(start[0]), static_cast<float>(step[0]),
                                   static_cast<float>(start[1]), static_cast<float>(step[1]) };
  for (int index = 0; index < count; ++index)
  {
    const float x = line[0] + static_cast<float>(index) * line[1];
    const float y = line[2] + static_cast<float>(index) * line[3];
    const float depth = 1 - (x * x + y * y) / (depths[index] * depths[index]);
    depths[index] = depth > 0 ? depth : 0;
  }
}

Voxels Tile::Read(const Region & region) const
{
  Voxels values(region.GetNumberOfPixels(), NAN);
  Region own = GetRegion();
  const itk::Index<3> place = own.GetIndex();
  if (!own.Crop(region))
    return values;
  const itk::Offset<3> skipped = own.GetIndex() - region.GetIndex();
  own.SetIndex(itk::Index<3>{} + (own.GetIndex() - place));
  const std::unique_ptr<float[]> stored(new float[own.GetNumberOfPixels()]);
  FrameReader::Request request{ FrameReader::Indices(own.GetSize(2)), own.Slice(2), PixelType::Of<float>(),
                                stored.get() };
  std::ranges::iota(request.frames, own.GetIndex(2));
  reader->Read(request);

  Voxels depths(own.GetSize(0));
  const float blank = m_IsMosaic ? 0 : NAN;
  for (std::size_t z = 0; z < own.GetSize(2); ++z)
    for (std::size_t y = 0; y < own.GetSize(1); ++y)
    {
      FindDepths(Vector(own.GetIndex(0), own.GetIndex(1) + y, own.GetIndex(2) + z), depths);
      const float * from = &stored[(z * own.GetSize(1) + y) * depths.size()];
      float * to = &values[((skipped[2] + z) * region.GetSize(1) + skipped[1] + y) * region.GetSize(0) + skipped[0]];
      for (std::size_t x = 0; x < depths.size(); ++x)
      {
        // Infinity becomes NaN too.
        const float value = from[x] == blank ? NAN : from[x] + 0 * from[x];
        to[x] = depths[x] > 0 ? value : NAN;
      }
    }
  return values;
}

void Tile::Sample(const Region & region,
                  const std::function<void(const itk::Index<3> &, const Voxels &, const Voxels &)> & take) const
{
  const Region own = GetRegion();
  Region wide = region;
  Vector shift;
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    shift[axis] = corner[axis] - static_cast<double>(own.GetIndex(axis));
    itk::Size<3> reach{};
    reach[axis] = std::abs(shift[axis]) > 1e-4 ? 2 : 0;
    wide.PadByRadius(reach);
  }
  Voxels values = Read(wide);
  const std::array<std::size_t, 3> strides{ 1, wide.GetSize(0), wide.GetSize(0) * wide.GetSize(1) };
  for (int axis = 2; axis >= 0; --axis)
    if (wide.GetSize(axis) > region.GetSize(axis))
      Interpolate(values, strides[axis], shift[axis]);

  // A product, so that tiles which end together along one axis still fade along the others.
  const auto fade = [&](unsigned int axis, std::size_t step) {
    const auto index = static_cast<float>(region.GetIndex(axis) - own.GetIndex(axis) + static_cast<long>(step));
    return std::min(index + 0.5F, static_cast<float>(own.GetSize(axis)) - 0.5F - index);
  };
  Voxels row(region.GetSize(0));
  Voxels weights = row;
  Voxels fades = row;
  for (std::size_t x = 0; x < row.size(); ++x)
    fades[x] = fade(0, x);
  const auto added = static_cast<float>(valueOffset);
  for (std::size_t z = 0; z < region.GetSize(2); ++z)
    for (std::size_t y = 0; y < region.GetSize(1); ++y)
    {
      const auto first = region.GetIndex() + itk::Offset<3>{ { 0, static_cast<long>(y), static_cast<long>(z) } };
      FindDepths(Vector(first[0], first[1], first[2]) - corner, weights);
      const float across = fade(1, y) * fade(2, z);
      const float * from = &values[z * strides[2] + y * strides[1]];
      for (std::size_t x = 0; x < row.size(); ++x)
      {
        // The square keeps a bright rim out wherever another tile can stand in.
        const float weight = (weights[x] * weights[x] + 1e-9F) * fades[x] * across;
        const float value = from[x] + added;
        weights[x] = std::isnan(value) ? 0 : weight;
        row[x] = std::isnan(value) ? 0 : value;
      }
      take(first, row, weights);
    }
}

} // namespace lamino::mosaic
