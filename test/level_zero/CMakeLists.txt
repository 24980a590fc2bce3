find_package(OpenCL QUIET)
if(NOT TARGET ferry_plugin_level_zero OR NOT OpenCL_FOUND)
  message(STATUS "The Level Zero tests are off: they need libze-dev and ocl-icd-opencl-dev")
  return()
endif()
include_directories(SYSTEM ${FERRY_LEVEL_ZERO_INCLUDE_DIR})
add_compile_options(-O0)

add_executable(ferry-ze-executor executor/Main.cpp)
target_link_libraries(ferry-ze-executor PRIVATE OpenCL::OpenCL Threads::Threads)

# The name starts as those of real drivers do, which the host library keeps alive at exit.
file(GLOB DriverSources CONFIGURE_DEPENDS driver/*.cpp)
add_library(ferry_ze_test_driver MODULE ${DriverSources})
set_target_properties(ferry_ze_test_driver PROPERTIES OUTPUT_NAME ze_ferry_test)
target_compile_definitions(ferry_ze_test_driver PRIVATE
                           FERRY_ZE_EXECUTOR="$<TARGET_FILE:ferry-ze-executor>")
target_link_libraries(ferry_ze_test_driver PRIVATE ferry_base Threads::Threads)
target_link_options(ferry_ze_test_driver PRIVATE -Wl,-z,defs,-z,nodelete)
add_dependencies(ferry_ze_test_driver ferry-ze-executor ferry_plugin_level_zero)

execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/setup.sh --executor-folder
                OUTPUT_VARIABLE ExecutorFolder OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
set(DriverFile ${CMAKE_CURRENT_BINARY_DIR}/libze_ferry_test.so)
set(WithDriver ${PROJECT_BINARY_DIR}/bin/with-ze-test-driver)
configure_file(with-ze-test-driver.in ${WithDriver} @ONLY)

if(NOT 22 IN_LIST FERRY_CLANG_VERSIONS)
  message(STATUS "The Level Zero plugin's tests are off: only Clang 22 compiles their kernels")
  return()
endif()

# The conformance suite takes whichever of its images suits a device.
set(Images ${PROJECT_BINARY_DIR}/test/plugins/images)
function(ferry_add_spirv Name)
  add_custom_command(OUTPUT ${Name} DEPENDS Kernels.cl VERBATIM
    COMMAND ${FERRY_CLANG_22} --target=spirv64 -cl-std=CL2.0 -O1 -fintegrated-objemitter ${ARGN} -c
            ${CMAKE_CURRENT_SOURCE_DIR}/Kernels.cl -o ${Name})
endfunction()
ferry_add_spirv(kernels.spv)
ferry_add_spirv(double.spv -DWITH_DOUBLE)
ferry_add_spirv(undefined.spv -DWITH_UNDEFINED)
add_executable(ferry-ze-make-image MakeImage.cpp)
add_custom_command(OUTPUT ${Images}/kernels.spirv DEPENDS kernels.spv ferry-ze-make-image VERBATIM
                   COMMAND ferry-ze-make-image kernels.spv ${Images}/kernels.spirv)
add_custom_target(ferry_ze_images DEPENDS ${Images}/kernels.spirv double.spv undefined.spv)
add_dependencies(ferry-plugin-conformance ferry_ze_images)

add_executable(ferry-ze-plugin-test PluginTest.cpp)
target_link_libraries(ferry-ze-plugin-test PRIVATE ferry_plugin_harness)
add_dependencies(ferry-ze-plugin-test ferry_ze_test_driver ferry_ze_images)

find_library(FERRY_ZE_LOADER ze_loader REQUIRED)
add_library(ferry_ze_tracer MODULE Tracer.cpp)
target_link_libraries(ferry_ze_tracer PRIVATE ${FERRY_ZE_LOADER})

function(ferry_add_ze_test Name)
  add_test(NAME level_zero.${Name} COMMAND ${WithDriver} ${ARGN})
  set_tests_properties(level_zero.${Name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300
                       ENVIRONMENT FERRY_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
endfunction()
ferry_add_ze_test(conformance $<TARGET_FILE:ferry-plugin-conformance> --gtest_filter=*/level_zero)
# These checks of the layer are not thread-safe, and a lost device cannot release everything.
ferry_add_ze_test(validation env ZE_ENABLE_HANDLE_LIFETIME=1 ZEL_ENABLE_BASIC_LEAK_CHECKER=1
                  ZEL_ENABLE_EVENTS_CHECKER=1 $<TARGET_FILE:ferry-plugin-conformance>
                  --gtest_filter=*/level_zero-*Threads*:*Fault*)
# Were the driver not found, the suite would pass by skipping.
set_tests_properties(level_zero.conformance level_zero.validation PROPERTIES
                     FAIL_REGULAR_EXPRESSION "SKIPPED . Execution;LEAK;Warning")
ferry_add_ze_test(plugin $<TARGET_FILE:ferry-ze-plugin-test>)

find_package(Python3 3.11 REQUIRED)
ferry_add_ze_test(programs env TEST_BUILD=${PROJECT_BINARY_DIR} ${Python3_EXECUTABLE}
                  ${CMAKE_CURRENT_SOURCE_DIR}/programs_test.py)
