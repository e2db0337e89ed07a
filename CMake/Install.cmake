include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/LaminoCL)

# The installed tree can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE to_libraries)
set_property(TARGET lamino APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
set_target_properties(lamino LaminoCL PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS LaminoCL EXPORT LaminoCLTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/LaminoCL)
install(TARGETS lamino)
if(LAMINO_MPI)
  install(TARGETS lamino-mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
# A header is public if it exports what it declares.
list(TRANSFORM library_folders APPEND /*.h OUTPUT_VARIABLE patterns)
file(GLOB headers CONFIGURE_DEPENDS ${patterns})
foreach(header IN LISTS headers)
  file(STRINGS ${header} exports REGEX "^#pragma GCC visibility push")
  if(exports)
    install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/LaminoCL)
  endif()
endforeach()
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs Examples TYPE DOC)

install(EXPORT LaminoCLTargets NAMESPACE LaminoCL:: DESTINATION ${package_folder})
configure_file(CMake/LaminoCLConfig.cmake.in package/LaminoCLConfig.cmake @ONLY)
write_basic_package_version_file(package/LaminoCLConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES CMake/PublicDependencies.cmake CMake/laminoItkUnderClang.h
  ${PROJECT_BINARY_DIR}/package/LaminoCLConfig.cmake ${PROJECT_BINARY_DIR}/package/LaminoCLConfigVersion.cmake
  DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The LaminoCL project")
set(CPACK_PACKAGE_DESCRIPTION "The command lamino, and the C++ library with its headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beside the linked libraries: a device, and what the headers and ITK's package file need.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd, libinsighttoolkit5-dev, ocl-icd-opencl-dev, \
opencl-clhpp-headers, libhdf5-dev, libpng-dev, libtiff-dev, zlib1g-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "hdf5-plugin-lzf, hdf5-filter-plugin, hdf5-filter-plugin-blosc-serial, bitshuffle")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
include(CPack)
