// ITK's formats pass lengths on without their unit. docs/formats.md says how each states it.
#pragma once

#include "laminoCalibration.h"

#include <itkImageIOBase.h>

#include <filesystem>

namespace lamino
{

/** Such as "Nrrd". */
std::string GetFormatName(const itk::ImageIOBase & file);

/** Of a file whose header `reader` has read. */
Calibration ReadItkCalibration(const itk::ImageIOBase & reader);

/** In the unit that other programs take the lengths of this format for. */
Calibration AdaptToFormat(const Calibration & calibration, const std::string & format);

/** These state `unit` in a file. The first adds to the `fields` that ITK will write, and the second completes the
 * written file. `path` has the format's extension. */
void AddUnitFields(const std::filesystem::path & path,
                   const std::string & unit,
                   unsigned int dimension,
                   itk::MetaDataDictionary & fields);
void CompleteUnit(const std::filesystem::path & path, const std::string & unit);

} // namespace lamino
