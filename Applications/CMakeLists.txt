file(GLOB sources CONFIGURE_DEPENDS *.cxx)
add_executable(lamino ${sources})
target_link_libraries(lamino PRIVATE lamino_objects CLI11::CLI11 HDF5::HDF5 nlohmann_json::nlohmann_json
  tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
# It only parses options, and CLI11 is slow to optimise.
target_compile_options(lamino PRIVATE -Og)
lamino_compile_by_folder(lamino)

if(LAMINO_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_library(lamino-mpi MODULE Mpi/MpiModule.cxx)
  target_include_directories(lamino-mpi PRIVATE ${PROJECT_SOURCE_DIR}/Pipeline/Scheduling)
  target_link_libraries(lamino-mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(lamino lamino-mpi)
  set_property(TARGET lamino APPEND PROPERTY BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
endif()
