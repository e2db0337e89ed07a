#pragma once

#include "laminoRanks.h"

#include <memory>
#include <optional>

namespace lamino::app
{

/** This process's rank, if mpirun started several. */
std::optional<std::size_t> GetLaunchedRank();

/** Those of mpirun, or this process alone. Can be called once. */
std::shared_ptr<const Ranks> JoinRanks();

/** After a success only. A rank that exits without it ends the others. */
void LeaveRanks();

} // namespace lamino::app
