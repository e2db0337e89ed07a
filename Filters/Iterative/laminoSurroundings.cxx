#include "laminoSurroundings.h"

#include "laminoArithmetic.h"
#include "laminoElementwise.h"
#include "laminoRayProjector.h"

namespace lamino
{
namespace
{

constexpr WorkShape Rows{ 64, 4, 1 };

cl::NDRange ToRange(const itk::Size<3> & size)
{
  return { size[0], size[1], size[2] };
}

cl_float4 ToFloats(const std::array<double, 3> & values)
{
  return { { static_cast<float>(values[0]), static_cast<float>(values[1]), static_cast<float>(values[2]), 0 } };
}

Kernel Open(const Device::Pointer & device, const char * name)
{
  return { device, ProgramSource::Library("Surroundings.cl"), name };
}

} // namespace

Surroundings::Surroundings(const Device::Pointer & device,
                           const SolverDomain & domain,
                           const GridProblem & fine,
                           const Region & views)
  : m_Device(device)
  , m_Padded(domain.padded)
  , m_Views(views)
{
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    m_Inner[axis] = DivideRoundingUp(m_Padded.GetSize(axis), domain.cell[axis]);
    m_Cell[axis] = static_cast<double>(m_Padded.GetSize(axis)) / static_cast<double>(m_Inner[axis]);
    const auto countCells = [&](long voxels) {
      return std::lround(std::ceil(static_cast<double>(voxels) / m_Cell[axis]));
    };
    const long before = countCells(m_Padded.GetIndex(axis) - domain.whole.GetIndex(axis));
    const long after = countCells(domain.whole.GetUpperIndex()[axis] - m_Padded.GetUpperIndex()[axis]);
    m_Coarse.grid.SetIndex(axis, -before);
    m_Coarse.grid.SetSize(axis, before + m_Inner[axis] + after);
    m_Coarse.spacing[axis] = fine.spacing[axis] * m_Cell[axis];
  }

  // Binned pixels are about as large as the cells, and there are enough views for them.
  const double voxelsPerPixel = CountVoxelsPerPixel(fine.matrices, fine.grid, fine.spacing).second;
  for (unsigned int axis = 0; axis < 2; ++axis)
    m_Binning[axis] = std::clamp<std::size_t>(std::lround(static_cast<double>(domain.cell[2 * axis]) / voxelsPerPixel),
                                              1, views.GetSize(axis));
  m_Binning[2] = std::clamp<std::size_t>(views.GetSize(2) * m_Binning[0] / views.GetSize(0) / 2, 1, m_Binning[0]);
  m_Coarse.stack.SetSize({ { views.GetSize(0) / m_Binning[0], views.GetSize(1) / m_Binning[1],
                             DivideRoundingUp(views.GetSize(2), m_Binning[2]) } });
  for (std::size_t view = 0; view < fine.matrices.size(); view += m_Binning[2])
    m_Coarse.matrices.push_back(
      MapCells(fine.matrices[view], views, { static_cast<double>(m_Binning[0]), static_cast<double>(m_Binning[1]) }));
  m_Coarse.projector = m_Coarse.MakeProjector(device, 0);
}

ViewMatrix Surroundings::MapCells(const ViewMatrix & fine,
                                  const Region & views,
                                  const std::array<double, 2> & block) const
{
  const auto pixel = GetCorners(views)[0];
  return lamino::Coarsen(Rebase(fine, GetCorners(m_Padded)[0], { pixel[0], pixel[1] }), m_Cell, block);
}

double Surroundings::CountBytes() const
{
  return Method::CountBytes(Algorithm::TotalVariation, *m_Coarse.projector);
}

void Surroundings::AddViews(const Buffer & pixels, const Buffer & mask, std::size_t first, std::size_t count)
{
  const auto & size = m_Coarse.stack.GetSize();
  if (!m_Coarse.sinogram)
    m_Coarse.sinogram = Buffer(m_Device, m_Coarse.stack.GetNumberOfPixels() * sizeof(float));
  const std::size_t firstKept = DivideRoundingUp(first, m_Binning[2]);
  if (const std::size_t kept = DivideRoundingUp(first + count, m_Binning[2]) - firstKept; kept > 0)
    Open(m_Device, "bin_rays")
      .RunShaped({ size[0], size[1], kept }, Rows, pixels, mask, ToInts(m_Views.GetSize()), ToInts(m_Binning),
                 ToInt(firstKept * m_Binning[2] - first), m_Coarse.sinogram, ToInts(size), ToInt(firstKept));
}

Buffer Surroundings::Coarsen(const Buffer & voxels, const Region & grid) const
{
  Buffer cells(m_Device, m_Coarse.grid.GetNumberOfPixels() * sizeof(float));
  Open(m_Device, "coarsen")
    .RunShaped(ToRange(m_Coarse.grid.GetSize()), Rows, voxels, ToInts(grid.GetSize()), ToFloats(m_Cell), cells,
               ToInts(m_Coarse.grid.GetIndex()), ToInts(m_Coarse.grid.GetSize()));
  return cells;
}

void Surroundings::Solve(const GridProblem & fine, const SolverOptions & options, const std::function<void()> & tick)
{
  m_Coarse.volume = Coarsen(fine.volume, fine.grid);
  if (fine.volumeMask)
  {
    const Buffer open(m_Device, fine.volumeMask.GetSize());
    ForEachElement("indicate", open, fine.volumeMask);
    m_Coarse.volumeMask = Coarsen(open, fine.grid);
  }

  const auto run = [&](Algorithm algorithm, std::size_t iterations) {
    SolverOptions own = options;
    own.algorithm = algorithm;
    own.iterations = iterations;
    own.tolerance = 0;

    own.tvWeight = options.algorithm == Algorithm::TotalVariation ? options.tvWeight : 0;
    Method::Solve(m_Coarse, own, [&](std::size_t /*iteration*/, double /*residual*/) {
      tick();
      return true;
    });
  };
  // Only SIRT spreads a uniform layer evenly over cells that few views see and cells that all do.
  run(Algorithm::Sirt, 5);
  if (options.minimum || options.maximum || options.algorithm == Algorithm::TotalVariation)
    run(Algorithm::TotalVariation, 40);
  else
    run(Algorithm::Cgls, 15);
}

void Surroundings::Start(GridProblem & fine) const
{
  Open(m_Device, "refine")
    .RunShaped(ToRange(fine.grid.GetSize()), Rows, m_Coarse.volume, ToInts(m_Coarse.grid.GetIndex()),
               ToInts(m_Coarse.grid.GetSize()), ToFloats(m_Cell), fine.volume, fine.volumeMask,
               ToInts(fine.grid.GetSize()));
}

void Surroundings::SubtractFrom(GridProblem & fine, double factor)
{
  Problem plain = fine;
  plain.projector = fine.MakeProjector(m_Device, 1);
  fine.dataSquares = ViewBlock(plain, factor, 0, fine.matrices.size()).SumDataSquares();

  Open(m_Device, "clear_inner_cells")
    .RunShaped(ToRange(m_Inner), Rows, m_Coarse.volume, ToInts(m_Coarse.grid.GetIndex()),
               ToInts(m_Coarse.grid.GetSize()), ToInts(m_Inner));
  std::vector<ViewMatrix> matrices = fine.matrices;
  for (ViewMatrix & matrix : matrices)
    matrix = MapCells(matrix, fine.stack, { 1, 1 });
  const Buffer outside = RayGrid{ matrices, Region(fine.stack.GetSize()), m_Coarse.grid, m_Coarse.spacing }
                           .MakeProjector(m_Device, 0)
                           ->Apply(m_Coarse.volume);
  ForEachElement("axpby", fine.sinogram, static_cast<float>(factor), fine.sinogram, -1.0F, outside);
}

} // namespace lamino
