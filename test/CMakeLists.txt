# The compile-and-run suite: one lit suite, and one CTest test, for each device, Clang and level.

find_program(FERRY_LIT lit PATHS ${FERRY_LLVM_22_ROOT}/bin NO_DEFAULT_PATH REQUIRED)

set(Devices cpu)
if(CUDAToolkit_FOUND)
  list(APPEND Devices gpu)
endif()

function(ferry_add_offload_variant Variant)
  set(VariantFolder ${CMAKE_CURRENT_BINARY_DIR}/offload/${Variant})
  configure_file(lit.site.cfg.py.in ${VariantFolder}/lit.site.cfg.py @ONLY)
  add_test(NAME offload.${Variant}
           COMMAND ${ARGN} ${FERRY_LIT} --verbose --show-unsupported ${VariantFolder})
  set_tests_properties(offload.${Variant} PROPERTIES LABELS offload PROCESSORS 2)
endfunction()

foreach(Device IN LISTS Devices)
  foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
    foreach(Level O0 O3)
      ferry_add_offload_variant(${Device}-clang${Version}-${Level})
    endforeach()
  endforeach()
endforeach()

# One level is enough, as spirv-link optimises at each.
if(TARGET ferry_plugin_level_zero AND TARGET ferry_spirv_link_22)
  ferry_add_offload_variant(spirv-clang22-O3 ${PROJECT_BINARY_DIR}/bin/with-ze-test-driver)
  set_tests_properties(offload.spirv-clang22-O3 PROPERTIES SKIP_RETURN_CODE 77)
endif()
