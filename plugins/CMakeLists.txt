add_library(ferry_plugin_common STATIC common/CacheFolder.cpp common/DiskCache.cpp
             common/ElfView.cpp common/Failure.cpp common/PtxView.cpp)
# Apart, because it needs LLVM's support library and most plugins do not.
add_library(ferry_selector STATIC common/OneApiSelector.cpp)
target_link_libraries(ferry_selector PUBLIC Ferry::LLVMSupport)
target_link_libraries(ferry_host PUBLIC ferry_plugin_common ferry_selector)

function(ferry_add_plugin Name)
  set(Target ferry_plugin_${Name})
  add_library(${Target} MODULE ${ARGN})
  set_target_properties(${Target} PROPERTIES OUTPUT_NAME ferry-${Name})
  target_link_libraries(${Target} PRIVATE ferry_plugin_common Threads::Threads ${CMAKE_DL_LIBS})
  # A plugin's threads and signal handlers may outlive the host library's handle to it.
  set(Exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common/exports.map)
  target_link_options(${Target} PRIVATE -Wl,-z,defs,-z,nodelete -Wl,--version-script=${Exports})
  set_target_properties(${Target} PROPERTIES LINK_DEPENDS ${Exports})
  ferry_place(${Target} lib/ferry)
endfunction()

if(CUDAToolkit_FOUND)
  file(GLOB CudaSources CONFIGURE_DEPENDS cuda/*.cpp)
  ferry_add_plugin(cuda ${CudaSources})
  target_include_directories(ferry_plugin_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

find_path(FERRY_FFI_INCLUDE_DIR ffi.h REQUIRED)
find_library(FERRY_FFI_LIBRARY ffi REQUIRED)
ferry_add_plugin(cpu cpu/Faults.cpp cpu/Imports.cpp cpu/Module.cpp cpu/Plugin.cpp cpu/Worker.cpp)
target_include_directories(ferry_plugin_cpu SYSTEM PRIVATE ${FERRY_FFI_INCLUDE_DIR})
target_link_libraries(ferry_plugin_cpu PRIVATE ${FERRY_FFI_LIBRARY})

add_subdirectory(level_zero)
