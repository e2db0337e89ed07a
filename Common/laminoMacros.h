// This header only defines macros. The pragma marks it as public.
#pragma once

#include <itkMacro.h>

#include <utility>

#pragma GCC visibility push(default)

/** What ITK asks of a class that is made by New() and owned by its Pointer. It leaves the access public. */
#define laminoObjectMacro(thisClass, superclass)                                                                       \
protected:                                                                                                             \
  ~thisClass() override = default;                                                                                     \
                                                                                                                       \
public:                                                                                                                \
  ITK_DISALLOW_COPY_AND_MOVE(thisClass);                                                                               \
  using Self = thisClass;                                                                                              \
  using Pointer = itk::SmartPointer<Self>;                                                                             \
  itkNewMacro(Self);                                                                                                   \
  itkTypeMacro(thisClass, superclass)

/** itkSetMacro for a type that cannot be printed or compared. Each call counts as a change. */
#define laminoSetMacro(name, ...)                                                                                      \
  void Set##name(__VA_ARGS__ value)                                                                                    \
  {                                                                                                                    \
    m_##name = std::move(value);                                                                                       \
    this->Modified();                                                                                                  \
  }                                                                                                                    \
  ITK_MACROEND_NOOP_STATEMENT

#pragma GCC visibility pop
