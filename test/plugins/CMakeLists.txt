if(CUDAToolkit_FOUND)
  add_library(ferry_fake_cuda SHARED FakeCuda.cpp)
  set_target_properties(ferry_fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/fake-cuda)
  target_include_directories(ferry_fake_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(ferry_fake_cuda PRIVATE ferry_plugin_common Threads::Threads)
endif()
