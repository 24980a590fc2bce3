# The device link for NVIDIA GPUs, built against each Clang's own LLVM. Clang runs it in place of
# its nvlink wrapper, and so it has that name.
file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  set(Target ferry_device_link_${Version})
  set(Root ${FERRY_LLVM_${Version}_ROOT})
  add_executable(${Target} ${Sources})
  target_include_directories(${Target} SYSTEM PRIVATE ${Root}/include)
  # Its time is spent inside LLVM and ptxas, and LLVM's headers are slow to optimise.
  target_compile_options(${Target} PRIVATE -fno-exceptions $<$<CONFIG:Release>:-O0>)
  target_link_options(${Target} PRIVATE $<$<CONFIG:Release>:-s>)
  target_link_libraries(${Target} PRIVATE ${Root}/lib/libLLVM.so Threads::Threads)
  set_target_properties(${Target} PROPERTIES OUTPUT_NAME clang-nvlink-wrapper
                        INSTALL_RPATH ${Root}/lib BUILD_WITH_INSTALL_RPATH ON)
  ferry_place(${Target} lib/ferry/clang-${Version}/link)
  add_dependencies(ferry_tools ${Target})
endforeach()
