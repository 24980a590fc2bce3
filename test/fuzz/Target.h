/// \file
/// What the fuzz targets share. Each defines `fuzz`, which libFuzzer calls with every input.
#ifndef FERRY_TEST_FUZZ_TARGET_H
#define FERRY_TEST_FUZZ_TARGET_H

#include <cstdint>
#include <filesystem>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::test {

void fuzz(std::string_view Input);

/// Makes the input a finding unless Holds.
void require(bool Holds, std::source_location Where = std::source_location::current());

/// Has AddressSanitizer check that all of Bytes can be read.
void touch(std::string_view Bytes);

/// This process's own folder, which is removed when it exits.
const std::filesystem::path &scratchFolder();
void writeFile(const std::filesystem::path &Path, std::string_view Bytes);

/// What Ferry's `warn` and `warnOnce` were given during this input. Nothing is printed.
std::vector<std::string> &warnings();

} // namespace ferry::test

#endif // FERRY_TEST_FUZZ_TARGET_H
