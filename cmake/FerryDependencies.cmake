# Finds what Ferry is built with. Defines:
#   FERRY_CLANG_VERSIONS      the supported Clangs that are installed with their LLVM headers
#   FERRY_CLANG_<N>           that Clang's driver
#   FERRY_LLVM_<N>_ROOT       that LLVM's prefix
#   FERRY_OPENMP_HEADERS      the folder of libomp's headers
#   Ferry::LLVMSupport        LLVM 22's Support library, static, with its symbols hidden
#   Ferry::LLVMObject         the same for Object
#   FERRY_CUDA_ROOT           the CUDA toolkit's prefix, or nothing
#   CUDAToolkit_FOUND and the other results of FindCUDAToolkit

find_package(Threads REQUIRED)

function(ferry_is_of_version Result Program)
  execute_process(COMMAND ${Program} --version OUTPUT_VARIABLE Said ERROR_QUIET)
  if(NOT Said MATCHES "^${Version}\\.")
    set(${Result} FALSE PARENT_SCOPE)
  endif()
endfunction()

set(FERRY_OLDEST_CLANG 19 CACHE STRING "Build no plugins for Clangs before this one")
set(FERRY_CLANG_VERSIONS "")
foreach(Version RANGE ${FERRY_OLDEST_CLANG} 22)
  find_program(FERRY_CLANG_${Version} clang-${Version})
  # Debian numbers llvm-config. Other installations have just one, beside their Clang.
  cmake_path(GET FERRY_CLANG_${Version} PARENT_PATH Beside)
  find_program(FERRY_LLVM_CONFIG_${Version} NAMES llvm-config-${Version} llvm-config NAMES_PER_DIR
               HINTS ${Beside} VALIDATOR ferry_is_of_version)
  if(FERRY_LLVM_CONFIG_${Version})
    execute_process(COMMAND ${FERRY_LLVM_CONFIG_${Version}} --prefix
                    OUTPUT_VARIABLE FERRY_LLVM_${Version}_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
  set(Headers ${FERRY_LLVM_${Version}_ROOT}/include)
  if(FERRY_CLANG_${Version} AND EXISTS ${Headers}/llvm/IR/Module.h AND EXISTS ${Headers}/clang/AST)
    list(APPEND FERRY_CLANG_VERSIONS ${Version})
  else()
    message(STATUS "Clang ${Version} is off: it needs clang-${Version}, llvm-${Version}-dev and "
                   "libclang-${Version}-dev")
  endif()
endforeach()
if(NOT FERRY_CLANG_VERSIONS OR NOT EXISTS ${FERRY_LLVM_22_ROOT}/lib/libLLVMSupport.a)
  message(FATAL_ERROR "Ferry needs llvm-22-dev, and one of Clang 19 to 22: run scripts/setup.sh, "
                      "or without root scripts/conda.sh")
endif()

find_path(FERRY_OPENMP_HEADERS omp-tools.h NO_DEFAULT_PATH REQUIRED
  PATHS ${FERRY_LLVM_22_ROOT}/lib/clang/22/include ${FERRY_LLVM_22_ROOT}/include
        ${FERRY_LLVM_19_ROOT}/lib/clang/19/include)

function(ferry_import_llvm Name Component)
  execute_process(COMMAND ${FERRY_LLVM_CONFIG_22} --link-static --libfiles ${Component}
                  OUTPUT_VARIABLE Archives COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(Archives UNIX_COMMAND "${Archives}")
  add_library(Ferry::${Name} INTERFACE IMPORTED)
  target_include_directories(Ferry::${Name} INTERFACE ${FERRY_LLVM_22_ROOT}/include)
  target_link_libraries(Ferry::${Name} INTERFACE ${Archives} -Wl,--as-needed z zstd rt
                        Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(Ferry::${Name} INTERFACE -Wl,--exclude-libs,ALL)
endfunction()
ferry_import_llvm(LLVMSupport support)
ferry_import_llvm(LLVMObject object)

find_package(CUDAToolkit QUIET)
set(FERRY_CUDA_ROOT "")
if(CUDAToolkit_FOUND)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH FERRY_CUDA_ROOT)
else()
  message(STATUS "The CUDA plugin is off: no CUDA toolkit was found (set CUDAToolkit_ROOT)")
endif()
# For scripts. They cannot go by PATH, where nvcc may be a wrapper outside the toolkit.
file(WRITE ${PROJECT_BINARY_DIR}/cuda-toolkit.txt "${FERRY_CUDA_ROOT}")

if(FERRY_BUILD_TESTS)
  find_package(GTest REQUIRED)
  find_package(benchmark REQUIRED)
endif()
