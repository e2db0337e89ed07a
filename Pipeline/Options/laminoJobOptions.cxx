#include "laminoJobOptions.h"

#include "laminoCorrection.h"
#include "laminoMethod.h"
#include "laminoSizeBindings.h"

namespace lamino
{
namespace
{

using Need = Option::Need;

constexpr const char * RaysHelp = "Rays per pixel and axis";
constexpr const char * RaysDefault = "as many as a pixel covers voxels";

Binding BindUnit(std::optional<AngleUnit> & unit, AngleUnit own)
{
  return { [&unit, own](const std::string & /*text*/) {
            if (std::exchange(unit, own).value_or(own) != own)
              Fail("`radians` excludes `degrees`");
          },
           [&unit, own](Record & record, const char * name) { record.Add(name, unit == own); } };
}

Binding BindIgnored(std::set<Statement> & ignored)
{
  return { [&](const std::string & text) {
            for (const std::string & name : SplitList(text))
              if (name != "none")
                ignored.insert(ParseName(name, GetStatementsByName()));
          },
           [&](Record & record, const char * name) {
             std::string names;
             for (const Statement statement : ignored)
               names += (names.empty() ? "" : ",") + FindName(GetStatementsByName(), statement);
             record.Add(name, names.empty() ? "none" : names);
           } };
}

Binding BindShifts(std::vector<Shift> & shifts)
{
  return { [&](const std::string & text) {
            const auto items = SplitList(text);
            if (items.size() % 2 != 0)
              Fail("it must hold pairs of numbers");
            shifts.resize(items.size() / 2);
            for (std::size_t index = 0; index < items.size(); ++index)
              shifts[index / 2][index % 2] = ParseNumber<double>(items[index]);
          },
           [&](Record & record, const char * name) { record.Add(name, shifts); } };
}

OptionTable ListPathOptions(AngleOptions & angles, BeamOptions & beam)
{
  static const std::map<std::string, bool> beams{ { "parallel", false }, { "cone", true } };
  OptionTable table{
    { "angles", "FILE", "A text file with one angle per line, or a table", "", BindPath(angles.file) },
    { "angles-column", "COLUMN", "The table's column: a heading, or a number from 1", "", Bind(angles.column) },
    { "angle-range", "START,END", "Even steps, ending one step before END", "", Bind(angles.range) },
    { "endpoint", "", "The last view lies at END", "", Bind(angles.endpoint) },
    { "radians", "", "The angles are in radians", "", BindUnit(angles.unit, AngleUnit::Radian) },
    { "degrees", "", "The angles are in degrees, however few", "", BindUnit(angles.unit, AngleUnit::Degree) },
    { "reverse-angles", "", "The stage turns the other way", "", Bind(angles.reverse) },
    { "vectors", "FILE", "ASTRA's vectors for each view, in place of all other geometry", "", BindPath(beam.vectors) },
    { "vectors-beam", "NAME", "parallel or cone", "parallel if the first vectors have a length of 1",
      BindName(beam.vectorsAreCone, beams) }
  };
  Append(table, "", ListConeOptions(beam));
  Append(table, "",
         { { "detector-pitch", "DEG", "Brings the detector's last row towards the source", "0",
             BindAngle(beam.detectorPitch) },
           { "detector-yaw", "DEG", "Brings its last column towards the source", "0", BindAngle(beam.detectorYaw) },
           { "shifts", "FILE", "A table of each view's shift, du and dv in pixels", "", BindPath(beam.shifts) },
           { "found-shifts", "LIST", "", "", BindShifts(beam.foundShifts) } });
  return table;
}

/** The algorithm, and then the options that only exist once it is a solver. */
OptionTable ListAlgorithmOptions(std::optional<IterationOptions> & options)
{
  std::string names = "fbp";
  const auto & kinds = GetRegistry<SolverKind>();
  for (const auto & [algorithm, kind] : kinds)
    names.append(algorithm == kinds.rbegin()->first ? " or " : ", ").append(kind.name);
  const auto choose = [&options, names](const std::string & name) {
    if (const auto found = GetAlgorithmsByName().find(name); found != GetAlgorithmsByName().end())
      options.emplace().solver.algorithm = found->second;
    else if (name != "fbp")
      Fail("'" + name + "' is not " + names);
  };
  const auto recordAll = [&](Record & record, const char * name) {
    if (!options)
      return;
    record.Add(name, FindName(GetAlgorithmsByName(), options->solver.algorithm));
    WriteOptions(ListOptions(*options), record);
    // No option has this name, so a replay is refused.
    record.Add("prior", std::string(options->prior ? "a function" : ""));
  };
  OptionTable table{ { "algorithm", "NAME", names, "fbp", { choose, recordAll } } };
  IterationOptions unused;
  for (const Option & option : ListOptions(unused))
  {
    const auto parse = [&options, index = table.size() - 1](const std::string & text) {
      if (!options)
        Fail("it needs an `algorithm` other than fbp");
      ListOptions(*options)[index].binding.parse(text);
    };
    table.emplace_back(option).binding = { parse };
  }
  return table;
}

OptionTable ListSweepOptions(SweepOptions & sweep)
{
  // The parameter comes first.
  const Binding range{ [&](const std::string & text) {
                        ParseInto(text, sweep.range);
                        for (double & value : sweep.range)
                          value = !SweepRange{ sweep.parameter }.IsOfAngles() ? value : Radians(value);
                      },
                       [&](Record & record, const char * name) {
                         auto values = sweep.range;
                         for (double & value : values)
                           value = !SweepRange{ sweep.parameter }.IsOfAngles() ? value : ToRoundDegrees(value);
                         record.Add(name, values);
                       } };
  return { { "parameter", "NAME", "What to vary: center, tilt, roll, z, rotate-x or rotate-y", "",
             BindName(sweep.parameter, GetSweepParametersByName()), Need::Required },
           { "range", "FIRST,LAST,STEP", "In pixels or degrees, with LAST", "", range, Need::Required },
           { "slice", "Z", "Its height, in pixels or ending in mm", "the offset's",
             BindLength(sweep.height, sweep.heightUnit) } };
}

} // namespace

Option MakeOverwriteOption(bool & overwrite)
{
  return { "overwrite", "", "Replace existing outputs", "", { Bind(overwrite).parse } };
}

Option MakeMotionOption(AxisOptions & axis)
{
  return { "motion", "", "Find each view's shift", "", { Bind(axis.motion).parse } };
}

OptionTable ListConeOptions(BeamOptions & beam)
{
  return { { "source-to-axis", "LENGTH", "For a cone or fan beam, in mm with a pixel size and else in pixels",
             "a parallel beam", Bind(beam.sourceToAxis) },
           { "source-to-detector", "LENGTH", "Likewise", "", Bind(beam.sourceToDetector) } };
}

OptionTable ListOptions(ScanOptions & scan)
{
  OptionTable table{ { "scan", "PATH", "An HDF5, NeXus or ITK file, or a TIFF file, folder or quoted pattern", "",
                       BindPath(scan.path), Need::Positional } };
  Append(
    table, "Scan",
    { { "flats", "PATH", "Flats, in any form that a scan has", "the scan's", BindPath(scan.flats) },
      { "flats-after", "PATH", "Flats from after the last view", "the scan's", BindPath(scan.flatsAfter) },
      { "darks", "PATH", "Darks", "the scan's", BindPath(scan.darks) },
      { "air-columns", "A,B", "Scale each view to the open beam in columns A to B - 1", "", Bind(scan.airColumns) },
      { "data-path", "PATH", "The HDF5 dataset of the frames", "", Bind(scan.dataPath) },
      { "angles-path", "PATH", "The HDF5 dataset of the angles", "", Bind(scan.anglesPath) },
      { "key-path", "PATH", "The HDF5 dataset of NXtomo's image keys", "", Bind(scan.keyPath) },
      { "sinogram", "", "The scan is one image with a row per view", "", Bind(scan.sinogram) },
      { "pixel-size", "U[,V]", "A pixel's width and height in mm. Gives lengths in mm and values per mm.", "the file's",
        BindPixelSize(scan.pixelSize, scan.pixelHeight) },
      { "ignore", "NAME,...",
        "What the files have wrong: exposures, current, flips, translations, distances, pixel-size or levels", "none",
        BindIgnored(scan.ignored) },
      { "rows", "A,B", "Only rows A to B - 1", "all", Bind(scan.rows) },
      { "columns", "A,B", "Only columns A to B - 1", "all", Bind(scan.columns) },
      { "view-step", "N", "Only every Nth view", "1", Bind(scan.viewStep) } });
  Append(table, "Angles and beam", ListPathOptions(scan.angles, scan.beam));
  return table;
}

OptionTable ListOptions(CorrectionOptions & corrections)
{
  OptionTable table;
  Append(table, "Corrections",
         { { "line-integrals", "", "The views are -log of their transmission", "", Bind(corrections.lineIntegrals) },
           { "transmission", "", "The views are divided by their flats already", "", Bind(corrections.transmission) },
           { "bin", "N", "Average N x N pixels", "1", Bind(corrections.bin) } });
  for (const auto & [place, kind] : GetRegistry<CorrectionKind>())
    Append(table, "Corrections", kind.listOptions(corrections));
  return table;
}

OptionTable ListOptions(AxisOptions & axis)
{
  const auto parseCenter = [&](const std::string & text) {
    axis.center = text == "auto" ? std::nullopt : std::optional(ParseNumber<double>(text, "a column, or auto"));
  };
  OptionTable table;
  Append(table, "Axis",
         { { "tilt", "DEG", "The axis's tilt, strictly between -90 and 90. It is required, and 0 is tomography.", "",
             BindAngle(axis.tilt) },
           { "roll", "DEG", "The detector's turn about the beam", "0", BindAngle(axis.roll) },
           { "center",
             "PX",
             "The axis's column",
             "auto, which finds it in a scan and else takes the middle",
             { parseCenter, Bind(axis.center).record } },
           { "center-row", "PX", "The row of z = 0", "the middle", Bind(axis.centerRow) } });
  return table;
}

OptionTable ListOptions(IterationOptions & options)
{
  SolverOptions & solver = options.solver;
  const bool isTv = solver.algorithm == Algorithm::TotalVariation;
  return { { "iterations", "N", "The most iterations", "100, or 10 for sart and 20 for cgls", Bind(solver.iterations) },
           { "tolerance", "SHARE", "Stop at this relative residual", "0", Bind(solver.tolerance) },
           { "min", "VALUE", "No voxel is less", "", Bind(solver.minimum) },
           { "max", "VALUE", "No voxel is more", "", Bind(solver.maximum) },
           { "tv-weight", "SHARE", "The smoothing, as a share of the typical attenuation", "0.02",
             RecordIf(isTv, Bind(solver.tvWeight)) },
           { "tv-weight-z", "FACTOR", "The weight of differences along z", "1",
             RecordIf(isTv, Bind(solver.tvWeightZ)) },
           { "initial", "FILE", "The start volume", "zeros", BindPath(options.initial) },
           { "volume-mask", "FILE", "Voxels keep their start value where it is 0", "", BindPath(options.volumeMask) },
           { "sinogram-mask", "FILE", "Rays have no effect where it is 0", "", BindPath(options.sinogramMask) },
           { "sinogram-factor", "FACTOR", "Multiplies the line integrals", "1", Bind(solver.sinogramFactor) },
           { "padding", "N", "Hidden voxels on each side of x and y", "as a wide sample needs", Bind(options.padding) },
           { "rays-per-detector", "N", RaysHelp, RaysDefault, Bind(solver.raysPerDetector) } };
}

OptionTable ListOptions(ReconstructionOptions & options)
{
  const bool isFbp = !options.iteration;
  OptionTable table = ListOptions(options.scan);
  Append(table, "", ListOptions(options.corrections));
  Append(table, "", ListOptions(options.axis));
  Append(table, "Volume",
         { { "output",
             "OUT",
             "A .h5, .tif, .nrrd, .mha or .nii file, or DIR/ for TIFF slices",
             "",
             { Bind(options.output).parse },
             Need::Required },
           { "align",
             "",
             "Find the tilt and the roll too, starting from the given ones",
             "",
             { Bind(options.axis.align).parse } },
           MakeMotionOption(options.axis),
           { "level",
             "",
             "Find the sample's plane and height, and make the slices parallel to it",
             "",
             { Bind(options.axis.level).parse } },
           { "rotate", "RX,RY,RZ", "Turn the grid about its middle, in degrees about x, then y, then z", "0,0,0",
             BindAngles(options.rotation) },
           { "found-depth", "PX", "", "", Bind(options.leastDepth) },
           { "size", "NX,NY,NZ", "Voxels", "the field of view", BindSize(options.size) },
           { "offset", "X,Y,Z", "The volume's middle, in pixels or ending in mm",
             "on the axis, at z = 0 or at the sample", BindLengths(options.offset, false) },
           { "voxel-size", "S[,SY,SZ]", "In pixels or ending in mm", "the binning over the magnification",
             BindLengths(options.voxelSize, true) },
           { "filter", "NAME", "The ramp's window: ramp, shepp-logan, cosine, hamming, hann or parzen", "ramp",
             RecordIf(isFbp, BindName(options.window, GetRampWindowsByName())) },
           { "rays-per-voxel", "N", "Samples per voxel and axis, for voxels of two pixels or more", "1",
             RecordIf(isFbp, Bind(options.raysPerVoxel)) },
           { "preview",
             "OUT.png",
             "Also write three orthogonal slices, or a sweep's contact sheet",
             "",
             { Bind(options.preview).parse } },
           { "device-memory", "SIZE", "The most to take of each device, such as 4G", "3/4, or all for a solver",
             BindBytes(options.memory.device) },
           { "host-memory", "SIZE", "The most to take of the host", "half of what is free",
             BindBytes(options.memory.host) } });
  Append(table, "", { MakeOverwriteOption(options.overwrite) });
  if (options.sweep)
    Append(table, "Sweep", ListSweepOptions(*options.sweep));
  else
  {
    Append(table, "",
           { { "resume",
               "",
               "Go on from the slices that an interrupted run finished",
               "",
               { Bind(options.resume).parse } } });
    Append(table, "Iterative reconstruction", ListAlgorithmOptions(options.iteration));
  }
  return table;
}

OptionTable ListOptions(ProjectionOptions & options)
{
  OptionTable table{
    { "volume", "PATH", "In any format that reconstruct writes or reads", "", BindPath(options.volume),
      Need::Positional },
    { "output", "OUT", "A Data Exchange file (.h5)", "", { Bind(options.output).parse }, Need::Required },
    { "views", "N", "Views", "360, or as many as a file lists", Bind(options.views) },
    { "width", "N", "Detector columns", "the volume's width", Bind(options.width) },
    { "height", "N", "Detector rows", "the volume's tilted height", Bind(options.height) },
    { "pixel-size", "U[,V]", "A pixel's width and height, in the volume's unit", "a magnified voxel",
      BindPixelSize(options.pixelSize, options.pixelHeight) },
    { "rays-per-detector", "N", RaysHelp, RaysDefault, Bind(options.raysPerDetector) },
    MakeOverwriteOption(options.overwrite)
  };
  Append(table, "", ListOptions(options.axis));
  Append(table, "Angles and beam", ListPathOptions(options.angles, options.beam));
  return table;
}

} // namespace lamino
