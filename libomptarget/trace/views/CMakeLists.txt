add_library(ferry_views STATIC AccNotify.cpp AccTime.cpp ChromeTrace.cpp Info.cpp IntelTable.cpp
            Ompt.cpp OmptDevice.cpp Views.cpp Wording.cpp)
target_link_libraries(ferry_views PUBLIC ferry_trace ${FERRY_LIBOMP})

# The header lies among Clang's own, which must not hide those of the compiler in use.
configure_file(${FERRY_OPENMP_HEADERS}/omp-tools.h ompt/omp-tools.h COPYONLY)
target_include_directories(ferry_views SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/ompt)

find_path(FERRY_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h PATHS ${CUDAToolkit_INCLUDE_DIRS})
if(FERRY_NVTX_INCLUDE_DIR)
  target_sources(ferry_views PRIVATE Nvtx.cpp)
  target_include_directories(ferry_views SYSTEM PRIVATE ${FERRY_NVTX_INCLUDE_DIR})
  target_compile_definitions(ferry_views PRIVATE FERRY_HAS_NVTX)
else()
  message(STATUS "NVTX ranges are off: they need the nvtx3 headers of the CUDA toolkit")
endif()
