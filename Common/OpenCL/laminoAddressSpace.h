// The limits of `ulimit -v` and `ulimit -d`, which count memory that is only reserved. Drivers and their compilers hang
// or crash when an allocation fails, so they must never meet these limits.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace lamino
{

/** The lower of the two limits, if there is one. */
std::optional<std::size_t> GetAddressLimit();

/** What the limits leave for images, beside the drivers and threads that are still to come. SIZE_MAX without one. */
std::size_t GetAddressRoomForImages();

/** Whether `bytes` more would leave a compiler enough. */
bool HasAddressRoom(std::size_t bytes);

/** Throws OutOfDeviceMemory unless HasAddressRoom(). `purpose` completes "too low for ...". */
void RequireAddressRoom(std::size_t bytes, std::string_view purpose);

/** RequireAddressRoom() for the drivers, which the caller then starts. */
void MakeAddressRoomForDrivers();

} // namespace lamino
