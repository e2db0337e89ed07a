// The only code that links MPI. The command loads it under mpirun.
#include "laminoMpiRanks.h"

extern "C" lamino::Ranks * StartRanks()
{
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  return new lamino::MpiRanks;
}

extern "C" void EndRanks()
{
  MPI_Finalize();
}
