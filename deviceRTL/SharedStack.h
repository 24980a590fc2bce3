/// \file
/// Memory for those locals of a team's main thread that its parallel regions may reach. A GPU
/// thread's own stack is private to it. Only the main thread of a Forked team calls these.
#ifndef FERRY_DEVICERTL_SHAREDSTACK_H
#define FERRY_DEVICERTL_SHAREDSTACK_H

#include <stddef.h>

extern "C" {
void __ferry_reset_shared_stack();
void *__ferry_push_shared(size_t Bytes);
void __ferry_pop_shared(void *Address, size_t Bytes);
}

#endif // FERRY_DEVICERTL_SHAREDSTACK_H
