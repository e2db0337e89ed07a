find_package(GTest REQUIRED)
find_program(OCLGRIND oclgrind REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS Support/*.cxx)
add_library(lamino_test_support STATIC ${support_sources})
target_include_directories(lamino_test_support PUBLIC Support)
target_link_libraries(lamino_test_support PUBLIC lamino_objects GTest::gmock PRIVATE HDF5::HDF5)
lamino_compile_by_folder(lamino_test_support)

add_library(lamino_broken_driver MODULE BrokenDriver/BrokenDriver.cxx)
add_library(lamino_fault_shim MODULE FaultShim/FaultShim.cxx)
target_link_libraries(lamino_fault_shim PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

file(GLOB test_sources CONFIGURE_DEPENDS Unit/*.cxx Command/*.cxx)
add_executable(lamino-tests ${test_sources})
target_link_libraries(lamino-tests PRIVATE lamino_objects lamino_test_support GTest::gmock_main HDF5::HDF5 TIFF::TIFF)
add_dependencies(lamino-tests lamino lamino_broken_driver)
# Optimising the tests would double the build's time and save none.
target_compile_options(lamino-tests PRIVATE -Og)
lamino_compile_by_folder(lamino-tests)

# PoCL compiles each kernel once for all work-group shapes, and again for each shape. Only users' own case needs that.
set(compiles_once POCL_WORK_GROUP_SPECIALIZATION=0)
set(discovery DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
gtest_discover_tests(lamino-tests TEST_FILTER -*Gpu:Tuning.* ${discovery})
gtest_discover_tests(lamino-tests TEST_FILTER *Gpu:Tuning.* ${discovery} ENVIRONMENT ${compiles_once})

# Oclgrind reports faults and compiler warnings on stderr and exits with the program's status.
set(under_oclgrind ${OCLGRIND} --data-races --check-api --max-errors 5)
set(every_kernel $<TARGET_FILE:lamino-tests> --gtest_filter=*EveryKernel*)
add_test(NAME EveryKernel.UnderOclgrind COMMAND ${under_oclgrind} ${every_kernel})
add_test(NAME EveryKernel.OnAWeakDevice COMMAND ${OCLGRIND} --max-errors 5
  --max-wgsize 64 --local-mem-size 16384 --global-mem-size 8388608 ${every_kernel}Gpu)
set_tests_properties(EveryKernel.UnderOclgrind EveryKernel.OnAWeakDevice PROPERTIES TIMEOUT 600
  ENVIRONMENT "LAMINO_DEVICE=Oclgrind;LAMINO_BUILD_OPTIONS=-Werror"
  FAIL_REGULAR_EXPRESSION "Invalid |Unaligned |data race|divergence|OCLGRIND FATAL|runtime error|warnings? generated")
add_test(NAME EveryKernel.InWorkGroupsOf16 COMMAND ${every_kernel})
set_tests_properties(EveryKernel.InWorkGroupsOf16 PROPERTIES TIMEOUT 600
  ENVIRONMENT "POCL_MAX_WORK_GROUP_SIZE=16;LAMINO_DEVICE=Portable;${compiles_once}")

if(LAMINO_INSTALL)
  add_test(NAME Package.Installs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/Package/check install ${PROJECT_BINARY_DIR})
endif()

# CTest runs each benchmark with the remaining arguments, so that it keeps working.
function(lamino_add_benchmark name program)
  add_executable(lamino-benchmark-${program} Benchmarks/${name}Benchmark.cxx)
  target_link_libraries(lamino-benchmark-${program} PRIVATE lamino_objects lamino_test_support CLI11::CLI11)
  add_test(NAME Benchmark.${name} COMMAND lamino-benchmark-${program} ${ARGN})
endfunction()
lamino_add_benchmark(Alignment alignment --first-seed 500 --count 8 --widths 256)
lamino_add_benchmark(Backprojection backprojection tiny)
lamino_add_benchmark(ImageFilter filters tiny)
lamino_add_benchmark(Projector projectors tiny)
lamino_add_benchmark(Shape shapes 52 flat-field forward)
# At -O3, GCC sees a false overrun inside ITK's NeighborhoodOperator.
target_compile_options(lamino-benchmark-filters PRIVATE -Wno-array-bounds)
# These time only the library.
foreach(program alignment backprojection projectors shapes)
  target_compile_options(lamino-benchmark-${program} PRIVATE -O1)
endforeach()

# Debian's interpreter, whose h5py writes through the same HDF5 plugins that lamino reads with.
set(LAMINO_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, h5py and tifffile")
file(GLOB scan_tests CONFIGURE_DEPENDS Scans/test_*.py)
foreach(script IN LISTS scan_tests)
  cmake_path(GET script STEM name)
  add_test(NAME Scans.${name} COMMAND ${LAMINO_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider ${script})
  list(APPEND python_tests Scans.${name})
endforeach()
if(LAMINO_PYTHON)
  # They share the fixtures and the samples of the scans' tests.
  file(GLOB package_tests CONFIGURE_DEPENDS Python/test_*.py)
  foreach(script IN LISTS package_tests)
    cmake_path(GET script STEM name)
    add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider -p conftest ${script})
    list(APPEND python_tests Python.${name})
  endforeach()
  add_test(NAME Benchmark.Python COMMAND ${Python_EXECUTABLE} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/Benchmarks/time_python.py tiny --runs 1 --folder ${CMAKE_CURRENT_BINARY_DIR})
  list(APPEND python_tests Benchmark.Python)
endif()
add_test(NAME Benchmark.Scans
  COMMAND ${LAMINO_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/Benchmarks/time_scans.py 96 --runs 1 --folder ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME Benchmark.LargeScans COMMAND ${LAMINO_TEST_PYTHON}
  ${CMAKE_CURRENT_SOURCE_DIR}/Benchmarks/time_large_scans.py tiny --runs 1 --folder ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME Benchmark.Calibration COMMAND ${LAMINO_TEST_PYTHON}
  ${CMAKE_CURRENT_SOURCE_DIR}/Benchmarks/time_calibration.py tiny --runs 1 --folder ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME Benchmark.CalibrationAccuracy COMMAND ${LAMINO_TEST_PYTHON}
  ${CMAKE_CURRENT_SOURCE_DIR}/Benchmarks/measure_calibration.py --first-seed 7 --count 1 --widths 96)
set_tests_properties(${python_tests} Benchmark.Scans Benchmark.LargeScans Benchmark.Calibration
  Benchmark.CalibrationAccuracy PROPERTIES TIMEOUT 600
  ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY};\
PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/site:${CMAKE_CURRENT_SOURCE_DIR}/Scans")
# The longest go first, so that no core is idle at the end.
set_tests_properties(${python_tests} EveryKernel.UnderOclgrind EveryKernel.InWorkGroupsOf16 PROPERTIES COST 50)
# scripts/test leaves these to CI.
get_directory_property(long_tests TESTS)
list(FILTER long_tests INCLUDE REGEX "^(EveryKernel|Benchmark)\\.|test_(memory|motion|tutorial)")
set_tests_properties(${long_tests} PROPERTIES LABELS long)
