#include "laminoTilePlacement.h"

#include <vnl/algo/vnl_symmetric_eigensystem.h>
#include <vnl/vnl_inverse.h>

namespace lamino::mosaic
{
namespace
{

/** Weighted least squares for all tiles at once. */
struct Fit
{
  Fit(std::size_t count, const std::vector<Match> & matches)
    : covariance(3 * count, 3 * count, 0.0)
    , open(covariance)
  {
    vnl_matrix<double> normal = covariance;
    vnl_vector<double> pull(3 * count, 0.0);
    for (const Match & match : matches)
      for (const TileShift & shift : match.shifts)
      {
        std::array<std::pair<std::size_t, double>, 6> terms;
        for (std::size_t axis = 0; axis < 3; ++axis)
        {
          terms[axis] = { 3 * match.first + axis, -shift.direction[axis] / shift.uncertainty };
          terms[3 + axis] = { 3 * match.second + axis, -terms[axis].second };
        }
        for (const auto & [row, factor] : terms)
        {
          pull[row] += factor * shift.length / shift.uncertainty;
          for (const auto & [column, other] : terms)
            normal(row, column) += factor * other;
        }
      }
    // Traces that are nearly parallel would fix a mode by their noise alone, so weak modes stay as given.
    const vnl_symmetric_eigensystem<double> modes(normal);
    for (int index = 0; index < static_cast<int>(3 * count); ++index)
    {
      const vnl_vector<double> mode = modes.get_eigenvector(index);
      if (modes.get_eigenvalue(index) > std::pow(mode.inf_norm() / MaxUncertainty, 2))
        covariance += outer_product(mode, mode / modes.get_eigenvalue(index));
      else
        open += outer_product(mode, mode);
    }
    moves = covariance * pull;
  }

  Vector GetMove(std::size_t tile) const { return Vector(&moves[3 * tile]); }

  vnl_matrix<double> covariance;
  /** Projects onto the moves that no match fixes. */
  vnl_matrix<double> open;
  vnl_vector<double> moves;
};

Matrix GetBlock(const vnl_matrix<double> & all, std::size_t row, std::size_t column)
{
  return all.extract(3, 3, 3 * row, 3 * column);
}

/** The covariance of the difference between two tiles. */
Matrix Relate(const vnl_matrix<double> & all, std::size_t a, std::size_t b)
{
  return GetBlock(all, a, a) + GetBlock(all, b, b) - GetBlock(all, a, b) - GetBlock(all, b, a);
}

} // namespace

Placement PlaceTiles(std::size_t count,
                     std::vector<Match> matches,
                     double givenUncertainty,
                     const ProgressCallback & progress)
{
  Placement placement;
  Fit fit(count, matches);
  // How much more the matches scatter than they claim, as a variance.
  double scatter = 1;
  for (;; fit = Fit(count, matches))
  {
    progress(0);
    // By how many standard deviations each match misses what the others say, if that is a voxel or more.
    std::vector<double> misses;
    double squares = 0;
    double freedom = 1;
    for (const Match & match : matches)
    {
      double & worst = misses.emplace_back();
      for (const auto & [direction, length, uncertainty] : match.shifts)
      {
        const double residual = dot_product(fit.GetMove(match.second) - fit.GetMove(match.first), direction) - length;
        const double checked =
          1 - dot_product(direction, Relate(fit.covariance, match.first, match.second) * direction) /
                (uncertainty * uncertainty);
        squares += std::pow(residual / uncertainty, 2);
        freedom += checked;
        if (checked > 1e-3 && std::abs(residual) > checked)
          worst = std::max(worst, std::abs(residual) / uncertainty / std::sqrt(checked));
      }
    }
    scatter = std::max(squares / freedom, 1.0);
    const double worst = misses.empty() ? 0 : std::ranges::max(misses);
    if (worst < 4)
      break;
    // The matches around a single loop all miss alike. Nothing tells which is wrong, so all go.
    for (std::size_t index = matches.size(); index-- > 0;)
      if (misses[index] > 0.9 * worst)
      {
        placement.contradicted.emplace(matches[index].first, matches[index].second);
        matches.erase(matches.begin() + static_cast<long>(index));
      }
  }

  const vnl_matrix<double> total = fit.covariance * scatter + fit.open * (givenUncertainty * givenUncertainty);
  std::vector<std::size_t> ties(count);
  for (std::size_t pair = 0; pair < count * count; ++pair)
    for (const double variance : Relate(total, pair / count, pair % count).get_diagonal())
      ties[pair / count] += variance < MaxUncertainty * MaxUncertainty ? 1 : 0;
  const std::size_t reference = placement.reference = std::ranges::max_element(ties) - ties.begin();
  // The least open move that takes the reference back to its given place.
  const Vector back = vnl_inverse(GetBlock(fit.open, reference, reference)) * fit.GetMove(reference);
  for (std::size_t tile = 0; tile < count; ++tile)
  {
    placement.moves.push_back(fit.GetMove(tile) - GetBlock(fit.open, tile, reference) * back);
    for (double & move : placement.moves.back())
      move = std::abs(move) < 1e-9 ? 0 : move;
    placement.covariances.push_back(Relate(total, tile, reference));
  }
  return placement;
}

} // namespace lamino::mosaic
