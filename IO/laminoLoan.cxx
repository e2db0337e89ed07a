#include "laminoLoan.h"

#include <map>
#include <mutex>

namespace lamino
{

namespace
{

std::mutex mutex;
std::map<std::string, std::weak_ptr<const Loan>> loans;
std::size_t count = 0;

} // namespace

Loan::Pointer Loan::Lend(const std::string & role, Loan loan)
{
  const std::scoped_lock lock(mutex);
  for (auto entry = loans.begin(); entry != loans.end();)
    entry = entry->second.expired() ? loans.erase(entry) : std::next(entry);
  loan.name = '<' + role + ' ' + std::to_string(++count) + '>';
  auto lent = std::make_shared<const Loan>(std::move(loan));
  loans[lent->name] = lent;
  return lent;
}

Loan::Pointer Loan::Find(const std::string & name)
{
  const std::scoped_lock lock(mutex);
  const auto found = loans.find(name);
  return found != loans.end() ? found->second.lock() : nullptr;
}

} // namespace lamino
