# One plugin for each Clang. It takes LLVM's symbols from the compiler that loads it.
file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  set(Target ferry_passes_${Version})
  add_library(${Target} MODULE ${Sources})
  target_compile_definitions(${Target} PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
  if(Version GREATER_EQUAL 22)
    target_sources(${Target} PRIVATE spirv/AddressSpaces.cpp spirv/Handover.cpp spirv/MathCalls.cpp)
  endif()
  ferry_configure_compiler_plugin(${Target} ${Version} ferry-passes)
endforeach()

# The other half of the passes for SPIR-V.
if(22 IN_LIST FERRY_CLANG_VERSIONS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tools/spirv-link spirv-link)
endif()
