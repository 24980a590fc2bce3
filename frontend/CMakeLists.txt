# One plugin for each Clang. It takes Clang's symbols from the compiler that loads it.
foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  set(Target ferry_frontend_${Version})
  add_library(${Target} MODULE VirtualFunctions.cpp)
  ferry_configure_compiler_plugin(${Target} ${Version} ferry-frontend)
endforeach()
