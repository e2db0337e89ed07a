#include "laminoUfoParameters.h"

#include "laminoArithmetic.h"
#include "laminoVolumeGrid.h"

namespace lamino
{

Geometry::Pointer UfoParameters::MakeGeometry() const
{
  auto geometry = Geometry::New();
  geometry->SetTilt(theta - Pi / 2);
  geometry->SetRoll(psi);
  geometry->SetAngles(phi);
  geometry->SetCenter(proj_ox);
  geometry->SetCenterRow(proj_oy);
  if (proj_ox_variation != 0)
    geometry->SetCenterSlope(-proj_ox_variation / static_cast<double>(vol_sz));
  return geometry;
}

VolumeImage::Pointer UfoParameters::MakeVolumeGrid() const
{
  auto grid = lamino::MakeVolumeGrid({ { vol_sx, vol_sy, vol_sz } }, { 1, 1, z_spacing });
  grid->SetOrigin(std::array{ -vol_ox, -vol_oy, vol_oz }.data());
  auto direction = grid->GetDirection();
  direction(2, 2) = -1;
  grid->SetDirection(direction);
  return grid;
}

} // namespace lamino
