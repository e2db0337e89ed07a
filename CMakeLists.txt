cmake_minimum_required(VERSION 3.22)
# ITK's and HDF5's package files probe with the C compiler.
project(LaminoCL VERSION 0.1.0 LANGUAGES C CXX)

option(LAMINO_BUILD_TESTING "Build the tests, examples and benchmarks" ON)
option(LAMINO_MPI "Let the command share a job among the ranks of mpirun" OFF)
option(LAMINO_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(CMake/Dependencies.cmake)
include(CMake/Warnings.cmake)

add_library(LaminoCL SHARED)
add_library(LaminoCL::LaminoCL ALIAS LaminoCL)
target_compile_features(LaminoCL PUBLIC cxx_std_17)
target_link_libraries(LaminoCL
  PUBLIC lamino_itk OpenCL::OpenCL
  PRIVATE fmt::fmt HDF5::HDF5 TIFF::TIFF ZLIB::ZLIB PkgConfig::LIBDEFLATE nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(LaminoCL PRIVATE LAMINO_VERSION="${PROJECT_VERSION}")
target_include_directories(LaminoCL SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})

# Adds a folder's sources to the library and its headers to the include path.
function(lamino_add_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cxx)
  target_sources(LaminoCL PRIVATE ${sources})
  target_include_directories(LaminoCL PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${folder}>)
endfunction()

foreach(folder Common Filters/Image Filters/Projection Filters/Reconstruction Filters/Alignment Filters/Iterative IO Pipeline)
  lamino_add_folder(${folder})
endforeach()
include(CMake/EmbedKernels.cmake)
# It instantiates ITK's own filters for every pixel type, and none of that code is hot.
set_source_files_properties(Filters/Image/laminoFactories.cxx PROPERTIES COMPILE_OPTIONS -O1)

add_subdirectory(Applications)
if(LAMINO_BUILD_TESTING)
  enable_testing()
  add_subdirectory(Examples)
  add_subdirectory(Testing)
endif()
