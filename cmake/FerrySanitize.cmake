# With FERRY_SANITIZE, the targets ferry_runtime and ferry_plugin_cpu are built for that sanitizer.
# They take its run-time library from the program, so they serve programs that Clang has built with
# the same -fsanitize. test/lifetime uses such builds.

set(FERRY_SANITIZE "" CACHE STRING "Build the host library for a sanitizer: address or thread")
if(NOT FERRY_SANITIZE)
  return()
endif()
if(NOT FERRY_SANITIZE MATCHES "^(address|thread)$")
  message(FATAL_ERROR "FERRY_SANITIZE is '${FERRY_SANITIZE}'; it may be address or thread")
elseif(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "FERRY_SANITIZE needs Clang: add -DCMAKE_CXX_COMPILER=clang++-22")
endif()

add_compile_options(-fsanitize=${FERRY_SANITIZE} -fno-omit-frame-pointer -gline-tables-only)

# Without optimisation, reading these headers would be most of the build's time.
function(ferry_precompile_headers)
  set(Headers algorithm array atomic chrono condition_variable deque filesystem functional list map
      memory mutex optional set span string thread unordered_map vector llvm/ADT/DenseMap.h
      llvm/ADT/STLExtras.h llvm/ADT/SmallVector.h llvm/ADT/StringExtras.h llvm/Support/Error.h)
  list(TRANSFORM Headers REPLACE ".+" "<\\0>")
  target_precompile_headers(ferry_support PRIVATE ${Headers})
  foreach(Part IN ITEMS trace views profile_format recorder plugin_loader device host plugin_cpu
                        base)
    target_precompile_headers(ferry_${Part} REUSE_FROM ferry_support)
    target_include_directories(ferry_${Part} SYSTEM PRIVATE ${FERRY_LLVM_22_ROOT}/include)
  endforeach()
endfunction()

function(ferry_finish_sanitized_targets)
  ferry_precompile_headers()
  target_link_options(ferry_runtime PRIVATE LINKER:-z,undefs)
  target_link_options(ferry_plugin_cpu PRIVATE LINKER:-z,undefs)
endfunction()
cmake_language(DEFER CALL ferry_finish_sanitized_targets)
