find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
set(Python_EXECUTABLE ${Python_EXECUTABLE} PARENT_SCOPE)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS Core/*.cxx)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(_core PRIVATE lamino_objects HDF5::HDF5 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
# Python's own ITK is another version, whose templates must not be taken for ours.
target_link_options(_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
lamino_compile_by_folder(_core)

# With this folder on PYTHONPATH, the package runs from the build tree.
set(package ${PROJECT_BINARY_DIR}/site/laminocl)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/laminocl laminocl/*.py laminocl/py.typed)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/laminocl/${module} ${package}/${module} SYMBOLIC)
endforeach()
nanobind_add_stub(_core_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package} DEPENDS _core)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION laminocl)
  install(FILES ${package}/_core.pyi DESTINATION laminocl)
  install(TARGETS lamino RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
