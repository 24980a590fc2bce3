file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
list(FILTER Sources EXCLUDE REGEX "Main.cpp$")
add_library(ferry_driver STATIC ${Sources})
list(JOIN FERRY_CLANG_VERSIONS "\",\"" Versions)
target_compile_definitions(ferry_driver PRIVATE FERRY_CLANG_VERSIONS="${Versions}")
target_link_libraries(ferry_driver PUBLIC ferry_base Ferry::LLVMSupport)

add_executable(ferry-cc Main.cpp)
target_compile_definitions(ferry-cc PRIVATE FERRY_COMPILES_CXX=false)
add_executable(ferry-c++ Main.cpp)
target_compile_definitions(ferry-c++ PRIVATE FERRY_COMPILES_CXX=true)
add_executable(ferry-fc FortranMain.cpp)
foreach(Wrapper ferry-cc ferry-c++ ferry-fc)
  target_link_libraries(${Wrapper} PRIVATE ferry_driver)
  ferry_place(${Wrapper} bin)
  add_dependencies(ferry_tools ${Wrapper})
endforeach()

configure_file(ccache.h ${PROJECT_BINARY_DIR}/lib/ferry/include/ccache.h COPYONLY)
install(FILES ccache.h DESTINATION lib/ferry/include)
file(COPY relocatable DESTINATION ${PROJECT_BINARY_DIR}/lib/ferry)
install(DIRECTORY relocatable DESTINATION lib/ferry USE_SOURCE_PERMISSIONS)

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
  add_library(ferry_mark_${Version} STATIC mark/Mark.cpp)
  target_compile_definitions(ferry_mark_${Version} PRIVATE FERRY_CLANG="${Version}")
  set_target_properties(ferry_mark_${Version} PROPERTIES OUTPUT_NAME ferry-mark ARCHIVE_OUTPUT_DIRECTORY
                        ${PROJECT_BINARY_DIR}/lib/ferry/clang-${Version})
  install(TARGETS ferry_mark_${Version} DESTINATION lib/ferry/clang-${Version})
  add_dependencies(ferry_tools ferry_mark_${Version})
endforeach()

# Debian can install the OpenMP headers of only one Clang at a time; the other borrows them.
foreach(Header omp.h ompx.h omp-tools.h)
  configure_file(${FERRY_OPENMP_HEADERS}/${Header} ${PROJECT_BINARY_DIR}/lib/ferry/include/${Header}
                 COPYONLY)
  install(FILES ${FERRY_OPENMP_HEADERS}/${Header} DESTINATION lib/ferry/include)
endforeach()
