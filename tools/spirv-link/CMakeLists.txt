# The program to which Clang 22 hands the device code of a link for Intel GPUs.
file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
add_executable(ferry_spirv_link ${Sources} ${PROJECT_SOURCE_DIR}/passes/Calls.cpp
                                ${PROJECT_SOURCE_DIR}/passes/Resumption.cpp
                                ${PROJECT_SOURCE_DIR}/passes/spirv/AddressSpaces.cpp)
target_include_directories(ferry_spirv_link SYSTEM PRIVATE ${FERRY_LLVM_22_ROOT}/include)
target_compile_options(ferry_spirv_link PRIVATE -fno-exceptions $<$<CONFIG:Release>:-O0>)
target_link_options(ferry_spirv_link PRIVATE $<$<CONFIG:Release>:-s>)
target_link_libraries(ferry_spirv_link PRIVATE ${FERRY_LLVM_22_ROOT}/lib/libLLVM.so)
set_target_properties(ferry_spirv_link PROPERTIES OUTPUT_NAME spirv-link)
ferry_place(ferry_spirv_link lib/ferry/clang-22)
add_dependencies(ferry_device_code ferry_spirv_link)
