#include "Mpirun.h"

#include "laminoError.h"
#include "laminoHost.h"

#include <dlfcn.h>
#include <fmt/core.h>

namespace lamino::app
{
namespace
{

template <typename TFunction>
TFunction * FindInModule(const char * name)
{
  // Open MPI's own plugins look for its symbols globally.
  void * module = dlopen("liblamino-mpi.so", RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr)
    Fail(fmt::format("mpirun needs a build with -DLAMINO_MPI=ON, and Open MPI: {}.", dlerror()));
  return reinterpret_cast<TFunction *>(dlsym(module, name));
}

} // namespace

std::optional<std::size_t> GetLaunchedRank()
{
  const auto read = [](const char * name) { return std::strtoul(GetEnvironment(name).c_str(), nullptr, 10); };
  return read("OMPI_COMM_WORLD_SIZE") > 1 ? std::optional(read("OMPI_COMM_WORLD_RANK")) : std::nullopt;
}

std::shared_ptr<const Ranks> JoinRanks()
{
  return std::shared_ptr<const Ranks>(GetLaunchedRank() ? FindInModule<Ranks *()>("StartRanks")() : new Ranks);
}

void LeaveRanks()
{
  if (GetLaunchedRank())
    FindInModule<void()>("EndRanks")();
}

} // namespace lamino::app
