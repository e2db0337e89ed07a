#pragma once

#include "laminoPendingOutput.h"

#include <itkSize.h>

#include <vector>

namespace lamino
{

/** A grey PNG of values. Its scale leaves out their extreme thousandths. NaN and infinity are white, and minus infinity
 * is black. */
class Picture
{
public:
  /** Checks the name, the size and the place. All pixels start as NaN. */
  Picture(const std::string & fileName, bool overwrite, const itk::Size<2> & size);

  float & At(std::size_t x, std::size_t y) { return m_Values[y * m_Size[0] + x]; }

  /** Writes it under its temporary name. */
  void Finish() const;

  void Commit() { m_Output.Commit(); }

private:
  itk::Size<2> m_Size;
  PendingOutput m_Output;
  std::vector<float> m_Values;
};

} // namespace lamino
