// Types and functions of LANES elements: 1 on GPUs, and a SIMD register's worth on CPUs.

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#if LANES == 1
#  define VECTOR_OF(type) type
#  define LOAD(pointer) (*(pointer))
#  define STORE(value, pointer) (*(pointer) = (value))
#  define ALL(condition) (condition)
#else
#  define VECTOR_OF(type) JOIN(type, LANES)
#  define LOAD(pointer) JOIN(vload, LANES)(0, pointer)
#  define STORE(value, pointer) JOIN(vstore, LANES)(value, 0, pointer)
#  define ALL(condition) all(condition)
#endif
#define CONVERT(type, value) JOIN(convert_, VECTOR_OF(type))(value)

// Stores the first `count` elements, or all if there are no more.
#define STORE_UP_TO(type, value, pointer, count)                                                                       \
  do                                                                                                                   \
  {                                                                                                                    \
    type lanes[LANES];                                                                                                 \
    STORE(value, lanes);                                                                                               \
    if (LANES == 1 || (count) >= LANES)                                                                                \
      STORE(LOAD(lanes), pointer);                                                                                     \
    else                                                                                                               \
      for (int lane = 0; lane < (count); ++lane)                                                                       \
        (pointer)[lane] = lanes[lane];                                                                                 \
  } while (0)

// The vector whose element i is element(i).
#define LIST_1(element, i) element(i)
#define LIST_2(element, i) LIST_1(element, i), LIST_1(element, (i + 1))
#define LIST_4(element, i) LIST_2(element, i), LIST_2(element, (i + 2))
#define LIST_8(element, i) LIST_4(element, i), LIST_4(element, (i + 4))
#define LIST_16(element, i) LIST_8(element, i), LIST_8(element, (i + 8))
#define BUILD(type, element) ((VECTOR_OF(type))(JOIN(LIST_, LANES)(element, 0)))

typedef VECTOR_OF(float) floatN;
typedef VECTOR_OF(int) intN;
