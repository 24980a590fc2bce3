/// \file
/// The forms in which the driver takes code.
#ifndef FERRY_TEST_LEVEL_ZERO_DRIVER_BINARY_H
#define FERRY_TEST_LEVEL_ZERO_DRIVER_BINARY_H

#include <map>
#include <optional>
#include <set>
#include <string>

namespace ferry::test::ze {

struct Binary {
  std::string Spirv;
  std::string ForExecutor; ///< Empty until the executor has compiled the module.
};

/// The driver's own native form.
std::string writeBinary(const Binary &Code);
/// Takes that form, or ocloc's, whose machine code cannot run here but which holds the SPIR-V too.
/// Empty if the code is for another model.
std::optional<Binary> readBinary(std::string_view Bytes);

struct Interface {
  std::map<std::string, std::string> Kernels; ///< With a letter for each parameter.
  std::set<std::string> Exports;
  bool UsesDouble = false;
  bool Prints = false;
};

/// Empty for what is not SPIR-V.
std::optional<Interface> readInterface(std::string_view Spirv);

} // namespace ferry::test::ze

#endif // FERRY_TEST_LEVEL_ZERO_DRIVER_BINARY_H
