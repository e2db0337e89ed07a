cmake_minimum_required(VERSION 3.22)
# ITK's and HDF5's package files probe with the C compiler.
project(LaminoCL VERSION 0.1.0 DESCRIPTION "Laminography reconstruction and ITK image filters on OpenCL" LANGUAGES C CXX)

option(LAMINO_BUILD_TESTING "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LAMINO_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(LAMINO_MPI "Let the command share a job among the ranks of mpirun" OFF)
option(LAMINO_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
# A parent project without a build type still gets a fast library.
add_compile_options($<$<CONFIG:>:-O2>)
add_compile_definitions(LAMINO_VERSION="${PROJECT_VERSION}")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(CMake/Dependencies.cmake)
include(CMake/Warnings.cmake)

# The command and the tests use all of these objects. Other programs get the public part, from the shared library.
add_library(lamino_objects OBJECT)
set_target_properties(lamino_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(lamino_objects
  PUBLIC LaminoCL::Dependencies fmt::fmt
  PRIVATE HDF5::HDF5 TIFF::TIFF EXPAT::EXPAT ZLIB::ZLIB PkgConfig::LIBDEFLATE nlohmann_json::nlohmann_json
    tomlplusplus::tomlplusplus Boost::headers)
target_include_directories(lamino_objects SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})

add_library(LaminoCL SHARED)
add_library(LaminoCL::LaminoCL ALIAS LaminoCL)
set_target_properties(LaminoCL PROPERTIES VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} LINK_DEPENDS ${PROJECT_SOURCE_DIR}/CMake/Exports.map)
target_compile_features(LaminoCL PUBLIC cxx_std_17)
target_link_libraries(LaminoCL PUBLIC LaminoCL::Dependencies PRIVATE $<BUILD_INTERFACE:lamino_objects>)
target_link_options(LaminoCL PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/CMake/Exports.map)

set(library_folders Common Common/Geometry Common/OpenCL
  Filters/Image Filters/Projection Filters/Reconstruction Filters/Alignment Filters/Iterative
  IO IO/HDF5 IO/TIFF IO/Images IO/Scans IO/Volumes
  Pipeline Pipeline/Corrections Pipeline/Jobs Pipeline/Mosaics Pipeline/Options Pipeline/Reconstructors
  Pipeline/Scheduling Pipeline/Simulation Diagnostics)
foreach(folder IN LISTS library_folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cxx)
  target_sources(lamino_objects PRIVATE ${sources})
  target_include_directories(lamino_objects PUBLIC ${folder})
  target_include_directories(LaminoCL PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${folder}>)
endforeach()
include(CMake/EmbedKernels.cmake)
# Parsing these is half of the time that most files take.
set(lamino_common_headers <itkImageToImageFilter.h> <filesystem> <future> ${PROJECT_SOURCE_DIR}/Common/OpenCL/laminoOpenCL.h)
target_precompile_headers(lamino_objects PRIVATE ${lamino_common_headers} <fmt/format.h>)
# They instantiate filters for many pixel types, or many filters, and none of that code is hot.
set(cold_sources Filters/Image/laminoFactories.cxx Diagnostics/laminoTrials.cxx)
# Nor is the code that parses options, sets up a job, or writes VkFFT's kernels.
file(GLOB setup_sources CONFIGURE_DEPENDS Pipeline/Corrections/*.cxx Pipeline/Options/*.cxx Pipeline/Reconstructors/*.cxx
  Pipeline/Jobs/*Reconstruction*.cxx Pipeline/Jobs/*CorrectedScan.cxx Common/OpenCL/*FFT.cxx)
set_source_files_properties(${cold_sources} ${setup_sources} PROPERTIES COMPILE_OPTIONS -O1)
# Otherwise the loops that choose by NaN are not vectorised.
set_source_files_properties(Pipeline/Mosaics/laminoMosaicTile.cxx Pipeline/Mosaics/laminoShiftMap.cxx
  PROPERTIES COMPILE_OPTIONS "-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)

add_subdirectory(Applications)
if(LAMINO_INSTALL)
  include(CMake/Install.cmake)
endif()
if(LAMINO_BUILD_TESTING)
  enable_testing()
  add_subdirectory(Examples)
  add_subdirectory(Testing)
endif()
