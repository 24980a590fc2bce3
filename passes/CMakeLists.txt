# One plugin for each Clang. It takes LLVM's symbols from the compiler that loads it.
file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  set(Target ferry_passes_${Version})
  add_library(${Target} MODULE ${Sources})
  target_compile_definitions(${Target} PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
  ferry_configure_compiler_plugin(${Target} ${Version} ferry-passes)
endforeach()
