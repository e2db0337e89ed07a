#pragma once

#include "laminoMacros.h"
#include "laminoTrajectory.h"

#include <utility>

#pragma GCC visibility push(default)
namespace lamino
{

/** Indexed (column, row, view). Its spacing is the detector's pixel size. Its origin and direction are not used. */
using ProjectionImage = itk::Image<float, 3>;

/** Indexed (x, y, z). The physical z axis is the rotation axis. */
using VolumeImage = itk::Image<float, 3>;

/** States a scan on a tilted axis, as docs/geometry.md defines it, or along any path, and makes its Trajectory. All
 * angles are in radians. */
class Geometry : public itk::DataObject
{
public:
  laminoObjectMacro(Geometry, DataObject);
  using Superclass = itk::DataObject;
  using ConstPointer = itk::SmartPointer<const Self>;

  /** How far the axis leans towards the beam, strictly between -pi/2 and pi/2. 0 is tomography. */
  void SetTilt(double tilt) { Set(m_Orbit.tilt, tilt); }
  double GetTilt() const { return m_Orbit.tilt; }

  /** How far the detector is turned about the beam. */
  void SetRoll(double roll) { Set(m_Orbit.roll, roll); }
  double GetRoll() const { return m_Orbit.roll; }

  /** How far the detector leans out of the plane across the central ray, strictly between -pi/2 and pi/2. A positive
   * yaw brings its last column towards the source, and a positive pitch its last row. */
  void SetDetectorPitch(double pitch) { Set(m_Orbit.detectorPitch, pitch); }
  double GetDetectorPitch() const { return m_Orbit.detectorPitch; }
  void SetDetectorYaw(double yaw) { Set(m_Orbit.detectorYaw, yaw); }
  double GetDetectorYaw() const { return m_Orbit.detectorYaw; }

  /** The column index onto which the physical origin projects. Unset, it is the middle of the projections. */
  void SetCenter(std::optional<double> column) { Set(m_Center, column); }
  std::optional<double> GetCenter() const { return m_Center; }

  /** The same for the row. */
  void SetCenterRow(std::optional<double> row) { Set(m_CenterRow, row); }
  std::optional<double> GetCenterRow() const { return m_CenterRow; }

  /** Columns by which the centre moves per unit of physical z, so that each slice has its own. */
  void SetCenterSlope(double centerSlope) { Set(m_Orbit.centerSlope, centerSlope); }
  double GetCenterSlope() const { return m_Orbit.centerSlope; }

  /** What each view adds to the centre and the centre row, also with vectors. There is one for each view, or none. */
  void SetShifts(const std::vector<Shift> & shifts) { Set(m_Orbit.shifts, shifts); }
  const std::vector<Shift> & GetShifts() const { return m_Orbit.shifts; }

  /** One angle per view, in any order. */
  void SetAngles(std::vector<double> angles);
  const std::vector<double> & GetAngles() const { return m_Orbit.angles; }

  /** Even steps over a full turn from 0, which is not repeated at the end. */
  void SetFullTurn(std::size_t views);

  /** Unset, the beam is parallel. On one row a cone is a fan. */
  void SetConeBeam(std::optional<ConeBeam> beam)
  {
    m_Orbit.cone = beam;
    Modified();
  }
  const std::optional<ConeBeam> & GetConeBeam() const { return m_Orbit.cone; }

  /** All of the above but the centres. */
  void SetOrbit(Orbit orbit);

  /** States each view by itself, in place of the tilt, roll, cone and angles. The centre and the centre row say where
   * the vectors' middle of the detector is. SetAngles() goes back to a circular scan. */
  void SetVectors(ViewVectors vectors);
  const std::optional<ViewVectors> & GetVectors() const { return m_Vectors; }

  std::size_t CountViews() const { return m_Vectors ? m_Vectors->views.size() : m_Orbit.angles.size(); }

  /** At the axis. It is 1 for vectors. */
  double GetMagnification() const { return m_Vectors ? 1 : m_Orbit.GetMagnification(); }

  /** Throws if a parameter is not finite or out of range, or the angles do not number `views`. */
  void Verify(std::size_t views) const;

  /** For a stack, of which only the largest region and the spacing matter. */
  Trajectory MakeTrajectory(const itk::ImageBase<3> & projections) const;

protected:
  Geometry() = default;

  itk::LightObject::Pointer InternalClone() const override;

private:
  template <typename T>
  void Set(T & member, const T & value)
  {
    if (std::exchange(member, value) != value)
      Modified();
  }

  Orbit m_Orbit;
  std::optional<double> m_Center;
  std::optional<double> m_CenterRow;
  std::optional<ViewVectors> m_Vectors;
};

} // namespace lamino
#pragma GCC visibility pop
