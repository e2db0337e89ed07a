#include "laminoLoan.h"

#include <map>
#include <mutex>

namespace lamino
{

namespace
{

std::mutex loanMutex;
std::map<std::string, std::weak_ptr<const Loan>> loans;
std::size_t loanCount = 0;

} // namespace

Loan::Pointer Loan::Lend(const std::string & role, Loan loan)
{
  const std::scoped_lock lock(loanMutex);
  std::erase_if(loans, [](const auto & entry) { return entry.second.expired(); });
  loan.name = '<' + role + ' ' + std::to_string(++loanCount) + '>';
  auto lent = std::make_shared<const Loan>(std::move(loan));
  loans[lent->name] = lent;
  return lent;
}

Loan::Pointer Loan::Find(const std::string & name)
{
  const std::scoped_lock lock(loanMutex);
  const auto found = loans.find(name);
  return found != loans.end() ? found->second.lock() : nullptr;
}

} // namespace lamino
