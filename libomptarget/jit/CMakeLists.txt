# One compiler for each Clang, since a user has the libLLVM of only one.
foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  set(Target ferry_jit_${Version})
  add_executable(${Target} Main.cpp)
  target_include_directories(${Target} SYSTEM PRIVATE ${FERRY_LLVM_${Version}_ROOT}/include)
  target_link_libraries(${Target} PRIVATE ${FERRY_LLVM_${Version}_ROOT}/lib/libLLVM.so)
  set_target_properties(${Target} PROPERTIES OUTPUT_NAME ferry-jit INSTALL_RPATH_USE_LINK_PATH ON)
  ferry_place(${Target} lib/ferry/clang-${Version})
  if(NOT FERRY_SANITIZE) # Such a build serves the CPU device, which compiles nothing.
    add_dependencies(ferry_runtime ${Target})
  endif()
endforeach()

list(JOIN FERRY_CLANG_VERSIONS , Versions)
set_property(SOURCE ../launch/Jit.cpp TARGET_DIRECTORY ferry_host
             APPEND PROPERTY COMPILE_DEFINITIONS FERRY_JIT_VERSIONS=${Versions})
