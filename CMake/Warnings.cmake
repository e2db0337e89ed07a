# -Wpedantic objects to the semicolon after itkNewMacro, which ITK 5.4 requires.
add_compile_options(-Wall -Wextra -Wshadow -Wnon-virtual-dtor)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${LAMINO_WARNINGS_AS_ERRORS})
