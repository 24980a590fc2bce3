# The compile-and-run suite: one lit suite, and one CTest test, for each device, Clang and level.

find_program(FERRY_LIT lit PATHS ${FERRY_LLVM_22_ROOT}/bin NO_DEFAULT_PATH REQUIRED)

set(Devices cpu)
if(CUDAToolkit_FOUND)
  list(APPEND Devices gpu)
endif()

foreach(Device IN LISTS Devices)
  foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
    foreach(Level O0 O3)
      set(Variant ${Device}-clang${Version}-${Level})
      set(VariantFolder ${CMAKE_CURRENT_BINARY_DIR}/offload/${Variant})
      configure_file(lit.site.cfg.py.in ${VariantFolder}/lit.site.cfg.py @ONLY)
      add_test(NAME offload.${Variant}
               COMMAND ${FERRY_LIT} --verbose --show-unsupported ${VariantFolder})
      set_tests_properties(offload.${Variant} PROPERTIES LABELS offload PROCESSORS 2)
    endforeach()
  endforeach()
endforeach()
