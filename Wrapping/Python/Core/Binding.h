// What all parts of the module `laminocl._core` share.
#pragma once

#include "laminoBuffer.h"
#include "laminoOptionTable.h"
#include "laminoPixelType.h"
#include "laminoProgress.h"
#include "laminoVolumeLayout.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace lamino::python
{

namespace nb = nanobind;

/** By the options' names, as the command line would give them. */
using Texts = std::map<std::string, std::vector<std::string>>;
using Source = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using Target = nb::ndarray<nb::c_contig, nb::device::cpu>;
/** numpy's `itemsize` and `kind`. */
using TypeCode = std::pair<std::size_t, char>;
/** The spacing, origin, direction and unit of a Calibration, and a record. */
using Place = std::tuple<std::array<double, 3>, std::array<double, 3>, std::array<double, 9>, std::string, std::string>;

/** A buffer that Python owns. A forked process leaves it alone, since the driver's threads are gone there. */
struct HeldBuffer
{
  explicit HeldBuffer(Buffer held);

  /** Throws in a forked process. */
  const Buffer & Get() const;

  std::shared_ptr<Buffer> buffer;
};

PixelType ToPixelType(const TypeCode & code);
Place ToPlace(const VolumeHeader & header);

/** The library names an option as `center-row`, and Python as `center_row`. */
std::string SpellKeywords(const std::string & message);

/** In the table's order. */
void Parse(const OptionTable & table, const Texts & texts);

/** Lets Python list the options of a function. */
void Publish(const std::string & function, const OptionTable & table);

/** Throws in a process that was forked after OpenCL had been used. */
void VerifyProcess();

/** Those of a choice stay open. It verifies the process. */
std::vector<Device::Pointer> OpenDevices(const std::string & choice);

/** For a call that has released the GIL. Now and then it raises a pending signal, and calls `report` unless that is
 * None, which must outlive it. */
ProgressCallback WatchProgress(nb::handle report);

/** Likewise, waits for the work on a buffer. */
void Await(const Buffer & buffer, const ProgressCallback & progress);

void BindArrays(nb::module_ & module);
void BindDevices(nb::module_ & module);
void BindFilters(nb::module_ & module);
void BindJobs(nb::module_ & module);
void BindProjector(nb::module_ & module);

} // namespace lamino::python
