# Libraries with the names of LLVM's, in a folder that only `ferry run` puts in the loader's path.
set(Folder lib/ferry/llvm)
set(Script ${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${Folder})
add_custom_target(ferry_standins)

# Preloading goes by names that no search path of the program's can hold.
function(ferry_place_preload Name Destination)
  file(CREATE_LINK ${Destination} ${PROJECT_BINARY_DIR}/${Folder}/${Name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${Folder}/${Name} DESTINATION ${Folder})
endfunction()
ferry_place_preload(libferry-preload.so ../../libferry.so.1)

foreach(Version 19 22)
  set(Target ferry_standin_${Version})
  add_library(${Target} SHARED StandIn.cpp)
  set_target_properties(${Target} PROPERTIES OUTPUT_NAME omptarget SUFFIX .so.${Version}.1
    INSTALL_RPATH $ORIGIN/../.. BUILD_WITH_INSTALL_RPATH ON LINK_DEPENDS ${Script})
  target_link_libraries(${Target} PRIVATE -Wl,--no-as-needed ferry_runtime)
  target_link_options(${Target} PRIVATE LINKER:--version-script=${Script})
  ferry_place(${Target} ${Folder})
  ferry_place_preload(libferry-preload-${Version}.so libomptarget.so.${Version}.1)
  add_dependencies(ferry_standins ${Target})
endforeach()

if(FERRY_NVTX_INCLUDE_DIR)
  add_library(ferry_nvtx MODULE Nvtx.cpp)
  set_target_properties(ferry_nvtx PROPERTIES OUTPUT_NAME ferry-nvtx)
  target_include_directories(ferry_nvtx SYSTEM PRIVATE ${FERRY_NVTX_INCLUDE_DIR})
  target_link_libraries(ferry_nvtx PRIVATE ${CMAKE_DL_LIBS})
  ferry_place(ferry_nvtx lib/ferry)
  add_dependencies(ferry_standins ferry_nvtx)
endif()
