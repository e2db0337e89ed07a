# -Wpedantic objects to the semicolon after itkNewMacro, which ITK 5.4 requires.
add_compile_options(-Wall -Wextra -Wshadow -Wnon-virtual-dtor)
if(LAMINO_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
