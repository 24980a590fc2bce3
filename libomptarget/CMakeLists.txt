add_subdirectory(support)
add_subdirectory(trace)
add_subdirectory(profile)
add_subdirectory(plugin)
add_subdirectory(device)

find_library(FERRY_LIBOMP NAMES libomp.so.5 omp NAMES_PER_DIR REQUIRED)
add_subdirectory(trace/views)

# The layers above the device. Tests and benchmarks link them directly, with plugins of their own.
file(GLOB Sources CONFIGURE_DEPENDS image/*.cpp mapping/*.cpp mapping/check/*.cpp launch/*.cpp
     runtime/*.cpp process/*.cpp deferred/*.cpp api/*.cpp)
list(FILTER Sources EXCLUDE REGEX "/(process/ExitHandlers|image/SourceText).cpp$")
add_library(ferry_host OBJECT ${Sources})
target_link_libraries(ferry_host PUBLIC ferry_device ferry_views ferry_recorder ferry_base ferry_selector
                      Ferry::LLVMObject ${FERRY_LIBOMP})
list(JOIN FERRY_CLANG_VERSIONS , Versions)
set_property(SOURCE launch/Jit.cpp APPEND PROPERTY COMPILE_DEFINITIONS FERRY_JIT_VERSIONS=${Versions})

add_library(ferry_runtime SHARED process/ExitHandlers.cpp)
target_link_libraries(ferry_runtime PRIVATE ferry_host)
set(Exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(ferry_runtime PROPERTIES OUTPUT_NAME ferry SOVERSION 1 LINK_DEPENDS ${Exports})
# Helper threads, thread keys and exit handlers all outlive a dlclose, hence nodelete.
target_link_options(ferry_runtime PRIVATE
  LINKER:--version-script=${Exports},-z,nodelete,-z,defs,-Bsymbolic-functions)
ferry_place(ferry_runtime lib)
if(NOT FERRY_SANITIZE) # Such a build serves the CPU device, which compiles nothing.
  add_dependencies(ferry_runtime ferry_jit)
endif()

# The name that Clang's driver links with.
set(Alias ${PROJECT_BINARY_DIR}/lib/libomptarget.so)
add_custom_command(TARGET ferry_runtime POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_SONAME_FILE_NAME:ferry_runtime> ${Alias}
  BYPRODUCTS ${Alias} VERBATIM)
install(FILES ${Alias} DESTINATION lib)

add_subdirectory(standin)
