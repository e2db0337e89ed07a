# Compiles a target's sources as one unit per folder. Most of a small file's time goes into the standard library's and
# ITK's templates, which a unit instantiates once. Private names must therefore differ within a folder.
function(lamino_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cxx$")
  foreach(source IN LISTS sources)
    # Files that register a kind follow one pattern, with the same names.
    file(STRINGS ${source} registrations REGEX "Registration<")
    if(NOT registrations)
      cmake_path(ABSOLUTE_PATH source)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME room)
      # Clang's analyser follows included sources only from a file with this word in its name.
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource${room})
    endif()
  endforeach()
endfunction()
