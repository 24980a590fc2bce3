/// \file
/// The layer through which the device runtime reaches its GPU. arch/Nvptx.h states the contracts.
#ifndef FERRY_DEVICERTL_ARCH_H
#define FERRY_DEVICERTL_ARCH_H

#ifdef __SPIRV__
#include "deviceRTL/arch/Spirv.h"
#else
#include "deviceRTL/arch/Nvptx.h"
#endif

/// Marks a variable with one uninitialised instance per block; reach it through arch::shared.
/// Weak, because every translation unit receives its own copy of the runtime.
#define FERRY_SHARED [[gnu::weak, clang::loader_uninitialized]] __attribute__((address_space(3)))

namespace ferry::arch {

template <class T> T &shared(__attribute__((address_space(3))) T &Variable) {
  return *(T *)&Variable;
}

} // namespace ferry::arch

#endif // FERRY_DEVICERTL_ARCH_H
