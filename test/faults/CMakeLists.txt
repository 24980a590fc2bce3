add_library(ferry_faulty_plugin MODULE FaultyPlugin.cpp)
target_compile_options(ferry_faulty_plugin PRIVATE -O0)
target_link_libraries(ferry_faulty_plugin PRIVATE ${CMAKE_DL_LIBS})

add_executable(ferry-plugin-tour Tour.cpp)
target_compile_options(ferry-plugin-tour PRIVATE -O0)
target_link_libraries(ferry-plugin-tour PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(ferry-plugin-tour ferry_plugin_images)

find_package(Python3 3.11 REQUIRED)

# Any further arguments are a command to run the sweep under.
function(ferry_add_sweep Device)
  add_test(NAME faults.${Device}
           COMMAND ${ARGN} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/sweep.py
                   ${PROJECT_BINARY_DIR} ${Device})
  set_tests_properties(faults.${Device} PROPERTIES PROCESSORS 2 TIMEOUT 1200)
endfunction()

ferry_add_sweep(cpu)
if(TARGET ferry_fake_cuda)
  ferry_add_sweep(cuda)
endif()
find_package(OpenCL QUIET)
if(TARGET ferry_plugin_level_zero AND TARGET ferry_spirv_link_22 AND OpenCL_FOUND)
  ferry_add_sweep(level_zero env ZE_TEST_EXECUTOR=off ${PROJECT_BINARY_DIR}/bin/with-ze-test-driver)
endif()
