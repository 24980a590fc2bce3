/// \file
/// The libomp that the process uses, which may go by another name, such as MKL's libiomp5.
#ifndef FERRY_LIBOMPTARGET_PROCESS_LIBOMP_H
#define FERRY_LIBOMPTARGET_PROCESS_LIBOMP_H

#include <link.h>

namespace ferry {

const link_map *openmpLibrary();

/// Its own definition of a function that Ferry stands in for. Stops the program if it has none.
void *findInLibomp(const char *Name);

#define FERRY_IN_LIBOMP(Name) (reinterpret_cast<decltype(&(Name))>(::ferry::findInLibomp(#Name)))

} // namespace ferry

#endif // FERRY_LIBOMPTARGET_PROCESS_LIBOMP_H
