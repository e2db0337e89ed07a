#pragma once

#include <cstdint>
#include <random>

namespace lamino
{

/** A Poisson number for a mean of 0 to 4e9. The standard library takes far longer to set up for each new mean, and
 * writes to a global while it does, which makes threads wait for one another. */
std::uint32_t DrawPoisson(double mean, std::mt19937 & random);

} // namespace lamino
