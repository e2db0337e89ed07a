# Turns the files below Kernels/ into a table inside the library. At build time this file runs again, as a script.
if(CMAKE_SCRIPT_MODE_FILE)
  file(GLOB_RECURSE kernels ${KERNEL_FOLDER}/*.cl)
  set(table "")
  foreach(kernel IN LISTS kernels)
    cmake_path(GET kernel FILENAME name)
    file(READ ${kernel} text)
    string(APPEND table "{ \"${name}\", R\"lamino_cl(${text})lamino_cl\" },\n")
  endforeach()
  file(WRITE ${OUTPUT} "${table}")
  return()
endif()

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/Kernels/*.cl)
set(table ${PROJECT_BINARY_DIR}/generated/laminoEmbeddedKernels.inc)
add_custom_command(OUTPUT ${table}
  COMMAND ${CMAKE_COMMAND} -DKERNEL_FOLDER=${PROJECT_SOURCE_DIR}/Kernels -DOUTPUT=${table} -P ${CMAKE_CURRENT_LIST_FILE}
  DEPENDS ${kernels} ${CMAKE_CURRENT_LIST_FILE}
  COMMENT "Embedding the OpenCL kernels"
  VERBATIM)
target_sources(lamino_objects PRIVATE ${table})
target_include_directories(lamino_objects PRIVATE ${PROJECT_BINARY_DIR}/generated)
