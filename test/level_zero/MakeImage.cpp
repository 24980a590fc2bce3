/// \file
/// usage: ferry-ze-make-image SPIRV IMAGE
#include "test/level_zero/Images.h"

#include <fstream>
#include <sstream>

int main(int Count, char **Arguments) {
  std::ostringstream Spirv;
  if (Count != 3 || !(Spirv << std::ifstream(Arguments[1]).rdbuf()))
    return 1;
  std::ofstream Image(Arguments[2]);
  Image << ferry::test::makeSpirvElf({{ferry::abi::SpirvRecord::Module, "", Spirv.view()}});
  return Image.flush() ? 0 : 1;
}
