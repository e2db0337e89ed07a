#include "laminoMosaicOptions.h"

#include "laminoJobOptions.h"
#include "laminoLoan.h"
#include "laminoSizeBindings.h"

namespace lamino
{

OptionTable ListOptions(MosaicOptions & options)
{
  const Binding volumes{ [&](const std::string & path) { options.volumes.push_back(path); },
                         [&](Record & record, const char * name) {
                           std::vector<std::string> paths = options.volumes;
                           for (std::string & path : paths)
                             path =
                               path[0] == '~' || Loan::Find(path) ? path : std::filesystem::absolute(path).string();
                           record.Add(name, paths);
                         } };
  return {
    { "volumes", "PATH...", "The tiles, in any format that reconstruct writes", "", volumes, Option::Need::Positional },
    { "output", "OUT", "A volume in any of those formats", "", { Bind(options.output).parse }, Option::Need::Required },
    { "positions", "FILE", "A table with x, y and z of each tile's origin, in the volumes' unit",
      "the recorded stage positions", BindPath(options.positions) },
    { "search", "VOXELS", "How far the positions of neighbours may be off. 0 keeps them.", "12", Bind(options.search) },
    { "host-memory", "SIZE", "The most to take for voxels", "half of what is free", BindBytes(options.hostMemory) },
    MakeOverwriteOption(options.overwrite)
  };
}

} // namespace lamino
