#pragma once

#include "laminoBackprojector.h"
#include "laminoLinearOperator.h"
#include "laminoViewLevel.h"

namespace lamino
{

/** Finds each view's shift at one resolution, by projection matching (Odstrcil et al., Opt. Express 27, 36637, 2019).
 *
 * It minimises the weighted squares of H (S b - A x) over a volume x and the shifts S of the views b, where A projects
 * and H is a band-pass. The volume moves by conjugate gradients, and each line search takes in a Gauss-Newton step of
 * all shifts. */
class ProjectionMatcher
{
public:
  enum class Role
  {
    LeftOut,
    /** It is matched with a model that it has no part in. */
    HeldOut,
    Modelled
  };

  struct Setting
  {
    /** Of the original stack, with the shifts that are known already. */
    Trajectory trajectory;
    std::vector<Role> roles;
    /** The lowest and highest z of the model. */
    std::array<double, 2> heights;
    /** The part of each view that decides its shift: the left (-1) or right (1) one, or all of it. */
    int side = 0;
    /** Optional. It corrects the shifts after each step. */
    std::function<void(std::vector<Shift> &)> restrain = {};
  };

  /** Fewer rows cannot show a shift down the columns. */
  static constexpr std::size_t EnoughRows = 12;

  /** The device memory for a level of this size whose field has `radius` columns, beside the level itself. */
  static std::size_t EstimateMemory(const std::array<std::size_t, 3> & size, double radius);

  /** `start` is what is added to the trajectory's shifts so far. `blur` is in pixels of the level. */
  ProjectionMatcher(const ViewLevel & level, const Setting & setting, std::vector<Shift> start, double blur);

  /** Improves the model, and with `moves` the shifts too. Gives their RMS change, in pixels of the level. */
  double Iterate(bool moves);

  /** Likewise, against a model whose faint voxels are cleared. Where few views measure the same, as in tomography, a
   * volume with halos explains a slow drift just as well, and only this tells the two apart. */
  double Sharpen();

  /** In pixels of the original stack. */
  const std::vector<Shift> & GetShifts() const { return m_Shifts; }
  /** Their standard deviations, from the scatter between the parts of each view. */
  const std::vector<Shift> & GetDeviations() const { return m_Deviations; }

private:
  void SetShifts(std::vector<Shift> shifts);
  const Buffer & GetData();
  void UpdateDirection();
  /** Along `direction`, whose band-passed projections are `change`. */
  double Step(const Buffer & direction, const Buffer & change, bool moves);

  double m_Blur;
  /** H b. */
  ViewLevel m_Level;
  Setting m_Setting;
  /** The bands of columns that decide the shifts. */
  std::array<std::size_t, 2> m_Bands{};
  cl_float2 m_Margin{};
  LinearOperator::Pointer m_Projector;
  /** It stands in for the adjoint, at several times its speed. */
  std::optional<Backprojector> m_Backprojector;
  Buffer m_Lengths;
  /** x, and H A x. */
  Buffer m_Volume;
  Buffer m_Model;
  Buffer m_Gradient;
  Buffer m_Direction;
  std::vector<Shift> m_Shifts;
  /** S H b once it has been asked for, and the table of the views that Motion.cl takes. */
  Buffer m_Data;
  Buffer m_Views;
  /** The last step of Sharpen(). */
  std::vector<Shift> m_Pace;
  std::vector<Shift> m_Deviations;
};

} // namespace lamino
