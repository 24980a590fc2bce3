# The GPU emulator of docs/testing.md: the fake CUDA driver, with an executor for its kernels.
if(NOT CUDAToolkit_FOUND)
  return()
endif()

set(Folder ${PROJECT_BINARY_DIR}/test/emulator)
file(GLOB Sources CONFIGURE_DEPENDS driver/*.cpp)
add_library(ferry_emulator SHARED ${Sources})
target_link_libraries(ferry_emulator PRIVATE ferry_fake_cuda_objects ${CMAKE_DL_LIBS})
target_compile_options(ferry_emulator PRIVATE -frounding-math -fcf-protection=none)
set_target_properties(ferry_emulator PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${Folder})

# LLVM 22 reads the bitcode of either Clang.
add_library(ferry_translate_objects OBJECT)
ferry_build_against_llvm(ferry_translate_objects 22 translate/*.cpp)
add_executable(ferry-translate)
target_link_libraries(ferry-translate PRIVATE ferry_translate_objects ferry_ir_22
                      ${FERRY_LLVM_22_ROOT}/lib/libLLVM.so)
add_dependencies(ferry_emulator ferry-translate)

configure_file(with-gpu-emulator.in ${PROJECT_BINARY_DIR}/bin/with-gpu-emulator @ONLY)

add_test(NAME emulator COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/emulator_test.py)
set_tests_properties(emulator PROPERTIES ENVIRONMENT_MODIFICATION
                     PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
