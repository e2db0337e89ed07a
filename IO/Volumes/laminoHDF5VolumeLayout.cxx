#include "laminoDataExchange.h"
#include "laminoRecord.h"
#include "laminoVolumeLayout.h"

#include <hdf5.h>

namespace lamino
{

static SliceOffsets LayOutHDF5(const std::filesystem::path & path, const VolumeHeader & header)
{
  const auto size = header.grid->GetLargestPossibleRegion().GetSize();
  const auto file = HDF5Object::CreateFile(path, path.filename());
  const auto data = file.CreateDataset(exchange::Data, typeid(float), { size[2], size[1], size[0] });
  exchange::WriteCalibration(data, header.GetCalibration());
  data.SetAttribute("units", "1/" + header.GetCalibration().unit);
  if (!header.record.empty())
    data.SetAttribute(RecordName, header.record);
  // The first write places all of the dataset.
  const float zero = 0;
  data.Write(typeid(float), { 0, 0, 0 }, { 1, 1, 1 }, &zero);
  file.Flush();
  return PackSlices(H5Dget_offset(data.GetId()), size);
}

const Registration<VolumeFormat> Format({ ".h5", ".hdf5" }, { "HDF5", LayOutHDF5 });

} // namespace lamino
