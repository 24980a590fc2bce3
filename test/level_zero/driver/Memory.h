/// \file
/// The driver's memory. The program cannot touch device memory, and kernels cannot touch the
/// program's own.
#ifndef FERRY_TEST_LEVEL_ZERO_DRIVER_MEMORY_H
#define FERRY_TEST_LEVEL_ZERO_DRIVER_MEMORY_H

#include "test/level_zero/driver/Driver.h"

namespace ferry::test::ze {

/// The file behind all blocks.
int arenaFile();

enum class Place : uint8_t {
  Pageable, ///< The program's own.
  Host,
  Device,   ///< Device or shared memory.
  Executor, ///< A module's variable.
  Invalid   ///< Freed, past the end of its block, or on a card that is out of reach.
};

/// A range, as a device's engines see it.
struct Location {
  Place Where;
  char *Address;

  std::string read(size_t Size) const;
  void write(std::string_view Bytes) const;
};

Location locate(ze_device_handle_t From, const void *Address, size_t Size);

/// Null if there is no room.
void *allocateBlock(ze_memory_type_t Type, ze_device_handle_t Owner, size_t Size);
/// Makes a range of the executor's own memory known as Owner's.
void addVariable(ze_device_handle_t Owner, void *Address, size_t Size);
/// Takes the result of either. Returns whether Address began a block.
bool removeBlock(void *Address);

} // namespace ferry::test::ze

#endif // FERRY_TEST_LEVEL_ZERO_DRIVER_MEMORY_H
