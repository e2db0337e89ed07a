// Debian's ITK headers know only the compiler that built them. Force-include this file to read them with Clang.
#pragma once
#pragma clang system_header

#if __has_include(<itk_compiler_detection.h>)
#  pragma push_macro("__clang__")
#  pragma push_macro("__GNUC__")
#  undef __clang__
#  undef __GNUC__
#  define __GNUC__ 12
#  include <itk_compiler_detection.h>
#  pragma pop_macro("__GNUC__")
#  pragma pop_macro("__clang__")
#endif
