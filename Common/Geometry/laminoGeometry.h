#pragma once

#include "laminoViewMatrix.h"
#include "laminoViewVectors.h"

#include <itkImage.h>

#include <array>
#include <optional>
#include <vector>

namespace lamino
{

/** Indexed (column, row, view). Its spacing is the detector's pixel size. Its origin and direction are not used. */
using ProjectionImage = itk::Image<float, 3>;

/** Indexed (x, y, z). The physical z axis is the rotation axis. */
using VolumeImage = itk::Image<float, 3>;

/** A point source, by its distances along the central ray in the volume's unit. */
struct ConeBeam
{
  double sourceToAxis;
  double sourceToDetector;
};

/** A scan on a tilted axis, as docs/geometry.md defines it, or along any trajectory. All angles are in radians. */
class Geometry : public itk::DataObject
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(Geometry);
  using Self = Geometry;
  using Superclass = itk::DataObject;
  using Pointer = itk::SmartPointer<Self>;
  using ConstPointer = itk::SmartPointer<const Self>;
  itkNewMacro(Self);
  itkTypeMacro(Geometry, DataObject);

  /** How far the axis leans towards the beam, strictly between -pi/2 and pi/2. 0 is tomography. */
  itkSetMacro(Tilt, double);
  itkGetConstMacro(Tilt, double);

  /** How far the detector is turned about the beam. */
  itkSetMacro(Roll, double);
  itkGetConstMacro(Roll, double);

  /** The column index onto which the physical origin projects. Unset, it is the middle of the projections. */
  void SetCenter(std::optional<double> column);
  std::optional<double> GetCenter() const { return m_Center; }

  /** The same for the row. */
  void SetCenterRow(std::optional<double> row);
  std::optional<double> GetCenterRow() const { return m_CenterRow; }

  /** Columns by which the centre moves per unit of physical z, so that each slice has its own. */
  itkSetMacro(CenterSlope, double);
  itkGetConstMacro(CenterSlope, double);

  /** One angle per view, in any order. */
  void SetAngles(std::vector<double> angles);
  const std::vector<double> & GetAngles() const { return m_Angles; }

  /** Even steps over a full turn from 0, which is not repeated at the end. */
  void SetFullTurn(std::size_t views);

  /** Unset, the beam is parallel. On one row a cone is a fan. */
  void SetConeBeam(std::optional<ConeBeam> beam);
  const std::optional<ConeBeam> & GetConeBeam() const { return m_ConeBeam; }

  /** States each view by itself, in place of the tilt, roll, cone and angles. The angles become zeros, and the centre
   * and the centre row say where the vectors' middle of the detector is. SetAngles() goes back to a circular scan. */
  void SetVectors(ViewVectors vectors);
  const std::optional<ViewVectors> & GetVectors() const { return m_Vectors; }

  bool IsCone() const { return m_Vectors ? m_Vectors->isCone : m_ConeBeam.has_value(); }

  /** At the axis. It is 1 for vectors. */
  double GetMagnification() const;

  /** The centre and the centre row, with their defaults for a stack. */
  std::array<double, 2> GetCenterOn(const itk::ImageRegion<3> & stack) const;

  /** Throws if a parameter is not finite or out of range, or the angles do not number `views`. */
  void Verify(std::size_t views) const;

  /** One matrix per view. Only the images' largest regions and physical grids matter. */
  std::vector<ViewMatrix> ComputeViewMatrices(const itk::ImageBase<3> & projections,
                                              const itk::ImageBase<3> & volume) const;

  /** The same from physical points, in place of voxels. */
  std::vector<ViewMatrix> ComputeViewMatrices(const itk::ImageBase<3> & projections) const;

protected:
  Geometry() = default;
  ~Geometry() override = default;

private:
  /** From a physical point to pixels from the centre. */
  ViewMatrix MapPoints(std::size_t view, const ProjectionImage::SpacingType & pixelSize) const;

  double m_Tilt = 0;
  double m_Roll = 0;
  std::optional<double> m_Center;
  std::optional<double> m_CenterRow;
  double m_CenterSlope = 0;
  std::vector<double> m_Angles;
  std::optional<ConeBeam> m_ConeBeam;
  std::optional<ViewVectors> m_Vectors;
};

} // namespace lamino
