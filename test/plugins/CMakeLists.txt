set(Images ${CMAKE_CURRENT_BINARY_DIR}/images)
set(Sources ${CMAKE_CURRENT_SOURCE_DIR})
file(MAKE_DIRECTORY ${Images})
list(GET FERRY_CLANG_VERSIONS -1 Newest)

# Compiles Source, with any further flags, into an image for the CPU device.
function(ferry_add_cpu_image Name Source)
  add_custom_command(OUTPUT ${Images}/${Name} DEPENDS ${Source} VERBATIM
    COMMAND ${FERRY_CLANG_${Newest}} -O1 -fPIC -shared -Wl,-Bsymbolic ${ARGN} ${Sources}/${Source}
            -o ${Images}/${Name})
  set(AllImages ${AllImages} ${Images}/${Name} PARENT_SCOPE)
endfunction()
ferry_add_cpu_image(kernels.so Kernels.cu -xc++)
ferry_add_cpu_image(resident.so Kernels.cu -xc++ -Wl,-z,nodelete)
ferry_add_cpu_image(cpu-kernels.so CpuKernels.c -fopenmp -L${FERRY_LLVM_22_ROOT}/lib
                    -Wl,-z,relro,-z,now)

add_library(ferry_plugin_harness STATIC Harness.cpp)
target_link_libraries(ferry_plugin_harness PUBLIC GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})
# Optimising GoogleTest's macros takes longer than running them.
target_compile_options(ferry_plugin_harness PUBLIC -O0)
add_dependencies(ferry_plugin_harness ferry_plugin_cpu)
add_custom_target(ferry_plugin_tests)

function(ferry_add_plugin_test Name Source)
  add_executable(ferry-plugin-${Name} ${Source})
  target_link_libraries(ferry-plugin-${Name} PRIVATE ferry_plugin_harness)
  add_dependencies(ferry-plugin-${Name} ferry_plugin_images)
  add_dependencies(ferry_plugin_tests ferry-plugin-${Name})
  add_test(NAME plugins-${Name} COMMAND ferry-plugin-${Name})
  set_tests_properties(plugins-${Name} PROPERTIES TIMEOUT 300)
endfunction()
ferry_add_plugin_test(conformance ConformanceTest.cpp)
ferry_add_plugin_test(cpu CpuTest.cpp)
ferry_add_plugin_test(cache DiskCacheTest.cpp)
target_link_libraries(ferry-plugin-cache PRIVATE ferry_base)
set(Plugins "\"cpu\"")

if(TARGET ferry_plugin_level_zero)
  string(APPEND Plugins ",\"level_zero\"")
  add_dependencies(ferry_plugin_harness ferry_plugin_level_zero)
endif()

if(CUDAToolkit_FOUND)
  string(APPEND Plugins ",\"cuda\"")
  add_dependencies(ferry_plugin_harness ferry_plugin_cuda)

  set(FakeFolder ${PROJECT_BINARY_DIR}/test/fake-cuda)
  file(GLOB FakeSources CONFIGURE_DEPENDS fake-cuda/*.cpp)
  add_library(ferry_fake_cuda_objects OBJECT ${FakeSources})
  target_compile_options(ferry_fake_cuda_objects PRIVATE -O0)
  target_include_directories(ferry_fake_cuda_objects SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(ferry_fake_cuda_objects PUBLIC ferry_base Threads::Threads)
  add_library(ferry_fake_cuda SHARED)
  set_target_properties(ferry_fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY ${FakeFolder})
  target_link_libraries(ferry_fake_cuda PRIVATE ferry_fake_cuda_objects)

  add_custom_command(OUTPUT kernels.ptx DEPENDS Kernels.cu VERBATIM
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ptx -arch=sm_75 ${Sources}/Kernels.cu -o kernels.ptx)
  set(Architectures sm_75 sm_80 sm_86 sm_90 sm_90a)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND Architectures sm_100 sm_120)
  endif()
  foreach(Sm IN LISTS Architectures)
    add_custom_command(OUTPUT ${Images}/kernels.${Sm} DEPENDS kernels.ptx VERBATIM
      COMMAND ${CUDAToolkit_BIN_DIR}/ptxas -arch=${Sm} kernels.ptx -o ${Images}/kernels.${Sm})
    list(APPEND AllImages ${Images}/kernels.${Sm})
  endforeach()

  ferry_add_plugin_test(cuda CudaTest.cpp)
  target_include_directories(ferry-plugin-cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  add_dependencies(ferry-plugin-cuda ferry_fake_cuda)
  add_dependencies(ferry-plugin-conformance ferry_fake_cuda)
  set_tests_properties(plugins-conformance PROPERTIES
                       ENVIRONMENT "LD_LIBRARY_PATH=${FakeFolder};FAKE_CUDA_DEVICES=sm_90,sm_80")

  list(GET CUDAToolkit_INCLUDE_DIRS 0 CudaHeaders)
  add_test(NAME examples.cublas
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cublas-example.sh ${PROJECT_BINARY_DIR}/bin/ferry-cc
                   ${PROJECT_SOURCE_DIR}/examples/cuda/cublas.c ${CudaHeaders}
                   ${CUDAToolkit_LIBRARY_DIR})
  set_tests_properties(examples.cublas PROPERTIES SKIP_RETURN_CODE 77)
endif()

target_compile_definitions(ferry-plugin-conformance PRIVATE FERRY_PLUGINS=${Plugins})
add_custom_target(ferry_plugin_images DEPENDS ${AllImages})
