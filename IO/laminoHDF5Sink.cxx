#include "laminoDataExchange.h"
#include "laminoHDF5.h"
#include "laminoRecord.h"
#include "laminoVolumeSink.h"

namespace lamino
{
namespace
{

class HDF5Sink : public VolumeSink
{
public:
  explicit HDF5Sink(const Target & target)
    : m_Size(target.grid->GetLargestPossibleRegion().GetSize())
    , m_File(HDF5Object::CreateFile(target.output.GetPath(), target.output.GetName()))
    , m_Data(m_File.CreateDataset(exchange::Data, typeid(float), { m_Size[2], m_Size[1], m_Size[0] }))
  {
    const auto inFileOrder = [](const auto & xyz) { return std::array{ xyz[2], xyz[1], xyz[0] }; };
    const std::string unit = target.unit == LengthUnit::Millimetre ? "mm" : "pixel";
    m_Data.SetAttribute("axes", "z:y:x");
    m_Data.SetAttribute("units", "1/" + unit);
    m_Data.SetAttribute("length_units", unit);
    m_Data.SetAttribute("spacing", inFileOrder(target.grid->GetSpacing()));
    m_Data.SetAttribute("origin", inFileOrder(target.grid->GetOrigin()));
    if (!target.record.empty())
      m_Data.SetAttribute(RecordName, target.record);
  }

  void WriteSlices(std::size_t first, std::size_t count, const float * voxels) override
  {
    m_Data.Write(typeid(float), { first, 0, 0 }, { count, m_Size[1], m_Size[0] }, voxels);
  }

  void Finish() override { m_File.Flush(); }

private:
  itk::Size<3> m_Size;
  HDF5Object m_File;
  HDF5Object m_Data;
};

} // namespace

std::unique_ptr<VolumeSink> MakeHDF5Sink(const VolumeSink::Target & target)
{
  return std::make_unique<HDF5Sink>(target);
}

} // namespace lamino
