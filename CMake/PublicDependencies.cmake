# Makes LaminoCL::Dependencies: what LaminoCL's headers need, in its own build and in a project that finds it.
# The arguments follow ITK in find_package. A function keeps ITK's variables and flags from the caller.
function(lamino_find_public_dependencies)
  find_package(ITK ${ARGN} REQUIRED COMPONENTS
    ITKCommon ITKIOImageBase ITKIOMeta ITKIONIFTI ITKIONRRD ITKIOPNG ITKIOTIFF ITKIOBMP ITKIOJPEG ITKIOMRC ITKIOVTK
    ITKNIFTI ITKImageGrid ITKImageIntensity ITKSmoothing)
  find_package(OpenCL REQUIRED)
  find_package(Threads REQUIRED)
  set(LAMINO_ITK_VERSION ${ITK_VERSION_MAJOR}.${ITK_VERSION_MINOR} PARENT_SCOPE)

  # ITK's file writes the code that registers its image formats, and sets up the whole directory for that. Only the
  # target needs it.
  set(properties COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_DIRECTORIES)
  foreach(property IN LISTS properties)
    get_directory_property(earlier_${property} ${property})
    set_directory_properties(PROPERTIES ${property} "")
  endforeach()
  set(CMAKE_CURRENT_BINARY_DIR ${CMAKE_CURRENT_BINARY_DIR}/LaminoCL-itk)
  include(${ITK_USE_FILE})
  add_library(LaminoCL::Dependencies INTERFACE IMPORTED GLOBAL)
  target_link_libraries(LaminoCL::Dependencies INTERFACE ${ITK_LIBRARIES} OpenCL::OpenCL Threads::Threads)
  foreach(property IN LISTS properties)
    get_directory_property(value ${property})
    set_target_properties(LaminoCL::Dependencies PROPERTIES INTERFACE_${property} "${value}")
    set_directory_properties(PROPERTIES ${property} "${earlier_${property}}")
  endforeach()

  if(CMAKE_CXX_COMPILER_ID MATCHES Clang AND ITK_VERSION VERSION_LESS 5.3)
    target_compile_options(LaminoCL::Dependencies INTERFACE
      "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include \"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/laminoItkUnderClang.h\">")
  endif()
endfunction()
