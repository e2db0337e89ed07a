file(GLOB sources CONFIGURE_DEPENDS *.cxx)
add_executable(lamino ${sources})
target_link_libraries(lamino PRIVATE LaminoCL::LaminoCL CLI11::CLI11 fmt::fmt HDF5::HDF5 nlohmann_json::nlohmann_json
  tomlplusplus::tomlplusplus)
