find_package(ITK 5.2 REQUIRED COMPONENTS
  ITKCommon ITKIOImageBase ITKIOMeta ITKIONIFTI ITKIONRRD ITKIOPNG ITKIOTIFF ITKIOBMP ITKIOJPEG ITKIOMRC ITKIOVTK ITKNIFTI
  ITKImageGrid ITKImageIntensity ITKSmoothing)
find_package(OpenCL REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBDEFLATE REQUIRED IMPORTED_TARGET libdeflate)
find_path(VKFFT_INCLUDE_DIR vkFFT.h REQUIRED)

# Registers ITK's image formats in every program that includes its reader or writer.
include(${ITK_USE_FILE})

add_library(lamino_itk INTERFACE)
target_link_libraries(lamino_itk INTERFACE ${ITK_LIBRARIES})
target_include_directories(lamino_itk SYSTEM INTERFACE ${ITK_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/ITKFactoryRegistration)
