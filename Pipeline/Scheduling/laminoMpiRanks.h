#pragma once

#include "laminoRanks.h"

#include <mpi.h>

#include <numeric>
#include <thread>

#pragma GCC visibility push(default)
namespace lamino
{

/** The ranks of an MPI communicator. The library does not link MPI, so a program that includes this must. Only the
 * thread that calls the job calls MPI. A rank whose job throws must end the others, by MPI_Abort() or by exiting. */
class MpiRanks : public Ranks
{
public:
  explicit MpiRanks(MPI_Comm communicator = MPI_COMM_WORLD)
    : m_Communicator(communicator)
  {
    MPI_Comm_rank(communicator, &m_Own);
    MPI_Comm_size(communicator, &m_Count);
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, m_Own, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &m_OwnOnHost);
    MPI_Comm_size(host, &m_CountOnHost);
    MPI_Comm_free(&host);
  }

  std::size_t GetOwn() const override { return m_Own; }
  std::size_t GetCount() const override { return m_Count; }
  std::size_t GetOwnOnHost() const override { return m_OwnOnHost; }
  std::size_t GetCountOnHost() const override { return m_CountOnHost; }

  std::vector<std::string> Exchange(const std::string & own, const std::function<void()> & waiting) const override
  {
    // A blocking call would spin on a core that others need, and be deaf to Ctrl-C.
    MPI_Request arrival = MPI_REQUEST_NULL;
    MPI_Ibarrier(m_Communicator, &arrival);
    for (int isDone = 0; MPI_Test(&arrival, &isDone, MPI_STATUS_IGNORE) == MPI_SUCCESS && isDone == 0;)
    {
      waiting();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const auto length = static_cast<int>(own.size());
    std::vector<int> lengths(m_Count);
    MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, m_Communicator);
    std::vector<int> starts(m_Count + 1);
    std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
    std::string joined(starts.back(), ' ');
    MPI_Allgatherv(own.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(), MPI_CHAR,
                   m_Communicator);
    std::vector<std::string> texts(m_Count);
    for (int rank = 0; rank < m_Count; ++rank)
      texts[rank] = joined.substr(starts[rank], lengths[rank]);
    return texts;
  }

private:
  MPI_Comm m_Communicator;
  int m_Own = 0;
  int m_Count = 1;
  int m_OwnOnHost = 0;
  int m_CountOnHost = 1;
};

} // namespace lamino
#pragma GCC visibility pop
