# One plugin for each Clang. It takes LLVM's symbols from the compiler that loads it.
file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  set(Target ferry_passes_${Version})
  add_library(${Target} MODULE ${Sources})
  target_include_directories(${Target} SYSTEM PRIVATE ${FERRY_LLVM_${Version}_ROOT}/include)
  target_compile_definitions(${Target} PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
  # The passes' own time is negligible, and LLVM's headers are slow to optimise.
  target_compile_options(${Target} PRIVATE -fno-exceptions $<$<CONFIG:Release>:-O0>)
  target_link_options(${Target} PRIVATE $<$<CONFIG:Release>:-s>)
  set_target_properties(${Target} PROPERTIES PREFIX "" OUTPUT_NAME ferry-passes)
  ferry_place(${Target} lib/ferry/clang-${Version})
  add_dependencies(ferry_device_code ${Target})
endforeach()
