cmake_minimum_required(VERSION 4.4)
# ITK's and HDF5's package files probe with the C compiler.
project(LaminoCL VERSION 0.1.0 DESCRIPTION "Laminography reconstruction and ITK image filters on OpenCL" LANGUAGES C CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "LaminoCL needs GCC 16, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

option(LAMINO_BUILD_TESTING "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LAMINO_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(LAMINO_MPI "Let the command share a job among the ranks of mpirun" OFF)
option(LAMINO_PYTHON "Build the Python package too. That needs nanobind." OFF)
option(LAMINO_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
# A parent project without a build type still gets a fast library.
add_compile_options($<$<CONFIG:>:-O2>)
# GCC 16.2 destroys a temporary that it never made, if that is conditional within the braced list of a range-for.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-range-for-ext-temps>)
# ITK names many libraries that are not used. They slow the start, and HDF5's C++ one crashes at exit after a failed write.
add_link_options(LINKER:--as-needed)
add_compile_definitions(LAMINO_VERSION="${PROJECT_VERSION}")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(CMake/Dependencies.cmake)
include(CMake/UnityBuild.cmake)
include(CMake/Warnings.cmake)

set(library_folders Common Common/Geometry Common/OpenCL
  Filters/Image Filters/Projection Filters/Reconstruction Filters/Alignment Filters/Iterative
  IO IO/HDF5 IO/TIFF IO/Images IO/Scans IO/Volumes
  Pipeline Pipeline/Corrections Pipeline/Filtering Pipeline/Jobs Pipeline/Mosaics Pipeline/Options
  Pipeline/Reconstructors Pipeline/Scheduling Pipeline/Simulation Diagnostics)
list(TRANSFORM library_folders APPEND /*.cxx OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
# This code is slow to optimise and never hot. It instantiates many filters, sets up a job, or writes VkFFT's kernels.
file(GLOB cold_sources CONFIGURE_DEPENDS Filters/Image/*Factories.cxx Diagnostics/*Trials.cxx Common/OpenCL/*FFT.cxx
  Pipeline/Corrections/*.cxx Pipeline/Filtering/*.cxx Pipeline/Options/*.cxx Pipeline/Reconstructors/*.cxx
  Pipeline/Jobs/*Reconstruction*.cxx Pipeline/Jobs/*CorrectedScan.cxx)
list(REMOVE_ITEM sources ${cold_sources})

# The command, Python and the tests use all of these objects. Other programs get the public part, from the shared library.
add_library(lamino_objects OBJECT ${sources})
# Precompiled headers serve only one level of optimisation, so that code needs a target of its own.
add_library(lamino_cold_objects OBJECT ${cold_sources})
target_compile_options(lamino_cold_objects PRIVATE -O1)
target_sources(lamino_objects INTERFACE $<TARGET_OBJECTS:lamino_cold_objects>)
# Parsing these is half of the time that most files take.
set(lamino_common_headers <itkImageToImageFilter.h> <filesystem> <future> ${PROJECT_SOURCE_DIR}/Common/OpenCL/laminoOpenCL.h)
foreach(target lamino_objects lamino_cold_objects)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(${target}
    PUBLIC LaminoCL::Dependencies fmt::fmt
    PRIVATE HDF5::HDF5 TIFF::TIFF EXPAT::EXPAT ZLIB::ZLIB PkgConfig::LIBDEFLATE nlohmann_json::nlohmann_json
      tomlplusplus::tomlplusplus Boost::headers)
  target_include_directories(${target} SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
  target_include_directories(${target} PUBLIC ${library_folders})
  target_precompile_headers(${target} PRIVATE ${lamino_common_headers} <fmt/format.h>)
  lamino_compile_by_folder(${target})
endforeach()
include(CMake/EmbedKernels.cmake)
# It defines what the compiler declares by itself in other files.
set_source_files_properties(Common/laminoOlderRuntime.cxx PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
# Otherwise the loops that choose by NaN are not vectorised.
set_source_files_properties(Pipeline/Mosaics/laminoMosaicTile.cxx Pipeline/Mosaics/laminoShiftMap.cxx
  PROPERTIES COMPILE_OPTIONS "-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)

add_library(LaminoCL SHARED)
add_library(LaminoCL::LaminoCL ALIAS LaminoCL)
set_target_properties(LaminoCL PROPERTIES VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} LINK_DEPENDS ${PROJECT_SOURCE_DIR}/CMake/Exports.map)
target_compile_features(LaminoCL PUBLIC cxx_std_23)
target_link_libraries(LaminoCL PUBLIC LaminoCL::Dependencies PRIVATE $<BUILD_LOCAL_INTERFACE:lamino_objects>)
target_link_options(LaminoCL PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/CMake/Exports.map)
foreach(folder IN LISTS library_folders)
  target_include_directories(LaminoCL PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${folder}>)
endforeach()

add_subdirectory(Applications)
if(LAMINO_PYTHON)
  add_subdirectory(Wrapping/Python)
endif()
if(LAMINO_INSTALL)
  include(CMake/Install.cmake)
endif()
if(LAMINO_BUILD_TESTING)
  enable_testing()
  add_subdirectory(Examples)
  add_subdirectory(Testing)
endif()
