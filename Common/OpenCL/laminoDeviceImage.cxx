#include "laminoDeviceImage.h"

#include <itkProcessObject.h>

#include <set>

namespace lamino
{
namespace
{

void MoveToHostFrom(itk::DataObject * data, std::set<itk::DataObject *> & visited)
{
  if (data == nullptr || !visited.insert(data).second)
    return;
  // The earlier images come first, while the device still works on the later ones.
  if (const auto source = data->GetSource())
    for (const auto & input : source->GetInputs())
      MoveToHostFrom(input, visited);
  if (auto * resident = dynamic_cast<DeviceResident *>(data))
    resident->MoveToHost();
}

} // namespace

void MoveChainToHost(itk::DataObject * last)
{
  std::set<itk::DataObject *> visited;
  MoveToHostFrom(last, visited);
}

} // namespace lamino
