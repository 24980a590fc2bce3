file(GLOB Sources CONFIGURE_DEPENDS toolchain/*.cpp)
add_library(ferry_toolchain STATIC ${Sources})
list(JOIN FERRY_CLANG_VERSIONS "\",\"" Versions)
target_compile_definitions(ferry_toolchain PRIVATE FERRY_CLANG_VERSIONS="${Versions}")
target_link_libraries(ferry_toolchain PUBLIC Ferry::LLVMSupport)

add_executable(ferry-cc ferry-cc/Main.cpp)
target_compile_definitions(ferry-cc PRIVATE FERRY_COMPILES_CXX=false)
add_executable(ferry-c++ ferry-cc/Main.cpp)
target_compile_definitions(ferry-c++ PRIVATE FERRY_COMPILES_CXX=true)
file(GLOB Sources CONFIGURE_DEPENDS ferry/*.cpp)
add_executable(ferry ${Sources})
target_compile_definitions(ferry PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
foreach(Tool ferry-cc ferry-c++ ferry)
  target_link_libraries(${Tool} PRIVATE ferry_toolchain)
  ferry_place(${Tool} bin)
endforeach()
add_executable(ferry_assemble assemble/Main.cpp)
target_link_libraries(ferry_assemble PRIVATE Ferry::LLVMSupport)
set_target_properties(ferry_assemble PROPERTIES OUTPUT_NAME ptxas)
ferry_place(ferry_assemble lib/ferry/assemble)
add_custom_target(ferry_tools DEPENDS ferry-cc ferry-c++ ferry ferry_assemble)
add_subdirectory(link)
add_subdirectory(package)

configure_file(cpu-link/sanitized-ld ${PROJECT_BINARY_DIR}/lib/ferry/sanitized-ld COPYONLY)
install(PROGRAMS cpu-link/sanitized-ld DESTINATION lib/ferry)

# Makes Path, in the build tree and in an installed one, a relative link to Destination.
function(ferry_place_link Path Destination)
  cmake_path(GET Path PARENT_PATH Folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${Folder})
  file(CREATE_LINK ${Destination} ${PROJECT_BINARY_DIR}/${Path} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${Path} DESTINATION ${Folder})
endfunction()

# The names that `ferry env` puts in PATH.
list(TRANSFORM FERRY_CLANG_VERSIONS PREPEND - OUTPUT_VARIABLE Suffixes)
foreach(Suffix "" ${Suffixes})
  ferry_place_link(lib/ferry/bin/clang${Suffix} ../../../bin/ferry-cc)
  ferry_place_link(lib/ferry/bin/clang++${Suffix} ../../../bin/ferry-c++)
endforeach()

# With this link the flags need not put all of lib/, which other packages may share, ahead of the
# user's own library folders.
foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  ferry_place_link(lib/ferry/clang-${Version}/libomptarget.so ../../libomptarget.so)
endforeach()

# Debian can install the OpenMP headers of only one Clang at a time; the other borrows them.
find_path(FERRY_OPENMP_HEADERS omp.h NO_DEFAULT_PATH REQUIRED
  PATHS ${FERRY_LLVM_22_ROOT}/lib/clang/22/include ${FERRY_LLVM_19_ROOT}/lib/clang/19/include)
foreach(Header omp.h ompx.h omp-tools.h)
  configure_file(${FERRY_OPENMP_HEADERS}/${Header} ${PROJECT_BINARY_DIR}/lib/ferry/include/${Header}
                 COPYONLY)
  install(FILES ${FERRY_OPENMP_HEADERS}/${Header} DESTINATION lib/ferry/include)
endforeach()

target_link_libraries(ferry PRIVATE ferry_support ferry_plugin_common)
add_dependencies(ferry_tools ferry_standins)
