# The steps of the compiler, one by one, for each Clang.
foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  set(Folder ${CMAKE_CURRENT_BINARY_DIR}/clang${Version})
  set(LlvmRoot ${FERRY_LLVM_${Version}_ROOT})
  configure_file(lit.site.cfg.py.in ${Folder}/lit.site.cfg.py @ONLY)
  add_test(NAME compiler.clang${Version} COMMAND ${FERRY_LIT} --verbose --show-unsupported ${Folder})
  set_tests_properties(compiler.clang${Version} PROPERTIES PROCESSORS 2 TIMEOUT 300)
endforeach()
