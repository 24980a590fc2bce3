# A short soak, and the tests of threads and lifetime on a host library and a CPU plugin that are
# built with sanitizers.

set(Soak ${PROJECT_SOURCE_DIR}/benchmarks/soak)
add_test(NAME lifetime.soak.build
         COMMAND ${PROJECT_BINARY_DIR}/bin/ferry-cc -O2 -fopenmp-targets=x86_64-pc-linux-gnu
                 ${Soak}/soak.c ${Soak}/mix.c -o soak)
# A shorter warm-up does not meet every size in every kind of step.
add_test(NAME lifetime.soak COMMAND ./soak 100000 100000)
set_tests_properties(lifetime.soak.build PROPERTIES FIXTURES_SETUP Soak)
set_tests_properties(lifetime.soak PROPERTIES FIXTURES_REQUIRED Soak PROCESSORS 2
  ENVIRONMENT "OMP_TARGET_OFFLOAD=mandatory;OMP_WAIT_POLICY=passive;OMP_NUM_THREADS=2")

file(GLOB Runtimes ${FERRY_LLVM_22_ROOT}/lib/clang/22/lib/*/libclang_rt.tsan*.a)
if(NOT 22 IN_LIST FERRY_CLANG_VERSIONS OR NOT Runtimes)
  message(STATUS "The tests under sanitizers are off: they need clang-22 and libclang-rt-22-dev")
  return()
endif()

include(ExternalProject)

set(Selected "lifetime/|host/(deferred|late-destructor|libraries|static-objects|threads)|speed/chain")

foreach(Sanitizer IN ITEMS address thread)
  set(SanitizedBuild ${CMAKE_CURRENT_BINARY_DIR}/${Sanitizer}/ferry)
  # The build type has no flags: neither optimisation nor NDEBUG.
  ExternalProject_Add(ferry_${Sanitizer}_sanitized
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    BINARY_DIR ${SanitizedBuild}
    CMAKE_ARGS -DFERRY_SANITIZE=${Sanitizer} -DFERRY_BUILD_TESTS=OFF -DCMAKE_BUILD_TYPE=Sanitized
               -DCMAKE_C_COMPILER=${FERRY_LLVM_22_ROOT}/bin/clang
               -DCMAKE_CXX_COMPILER=${FERRY_LLVM_22_ROOT}/bin/clang++
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --target ferry_runtime ferry_plugin_cpu
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")

  set(VariantFolder ${CMAKE_CURRENT_BINARY_DIR}/${Sanitizer}/cpu-clang22-O1)
  configure_file(lit.site.cfg.py.in ${VariantFolder}/lit.site.cfg.py @ONLY)
  add_test(NAME lifetime.${Sanitizer}
           COMMAND ${FERRY_LIT} --verbose --show-unsupported --filter ${Selected} ${VariantFolder})
  set_tests_properties(lifetime.${Sanitizer} PROPERTIES PROCESSORS 2)
endforeach()
