#pragma once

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

/** Maps a voxel's index (i, j, k, 1) to a detector index (u, v, 1). */
using ViewMatrix = std::array<std::array<double, 4>, 3>;

/** A parallel-beam scan on a tilted axis, as docs/geometry.md defines it. All angles are in radians. */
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

  /** Throws if a parameter is not finite or out of range, or the angles do not number `views`. */
  void Verify(std::size_t views) const;

  /** One matrix per view. Only the images' largest regions and physical grids matter. */
  std::vector<ViewMatrix> ComputeViewMatrices(const itk::ImageBase<3> & projections,
                                              const itk::ImageBase<3> & volume) const;

protected:
  Geometry() = default;
  ~Geometry() override = default;

private:
  double m_Tilt = 0;
  double m_Roll = 0;
  std::optional<double> m_Center;
  std::optional<double> m_CenterRow;
  double m_CenterSlope = 0;
  std::vector<double> m_Angles;
};

} // namespace lamino
