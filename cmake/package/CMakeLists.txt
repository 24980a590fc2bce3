# What other builds find Ferry by: CMake's package, pkg-config's files, and a Debian package.

include(CMakePackageConfigHelpers)
set(Folder lib/cmake/Ferry)
configure_file(FerryConfig.cmake.in ${PROJECT_BINARY_DIR}/${Folder}/FerryConfig.cmake @ONLY)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/${Folder}/FerryConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${Folder}/ DESTINATION ${Folder})

function(ferry_add_pkg_config Name Version)
  set(File ${PROJECT_BINARY_DIR}/lib/pkgconfig/${Name}.pc)
  configure_file(ferry.pc.in ${File} @ONLY)
  install(FILES ${File} DESTINATION lib/pkgconfig)
endfunction()

# pkg-config would reorder and merge the flags, so its files name Clang configuration files.
foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  set(Folder lib/ferry/clang-${Version})
  set(Files ${PROJECT_BINARY_DIR}/${Folder}/ferry-compile.cfg
            ${PROJECT_BINARY_DIR}/${Folder}/ferry-link.cfg)
  add_custom_command(OUTPUT ${Files}
    COMMAND ${CMAKE_COMMAND} -DPREFIX=${PROJECT_BINARY_DIR} -DCLANG=${FERRY_CLANG_${Version}}
            -DVERSION=${Version} -P ${CMAKE_CURRENT_SOURCE_DIR}/WriteClangConfigs.cmake
    DEPENDS ferry WriteClangConfigs.cmake VERBATIM)
  add_custom_target(ferry_clang_configs_${Version} ALL DEPENDS ${Files})
  add_dependencies(ferry_tools ferry_clang_configs_${Version})
  install(FILES ${Files} DESTINATION ${Folder})
  ferry_add_pkg_config(ferry-clang-${Version} ${Version})
endforeach()
list(GET FERRY_CLANG_VERSIONS -1 Newest)
ferry_add_pkg_config(ferry ${Newest})

function(ferry_any_of Result Pattern)
  list(REVERSE FERRY_CLANG_VERSIONS)
  list(TRANSFORM FERRY_CLANG_VERSIONS REPLACE .+ ${Pattern})
  list(JOIN FERRY_CLANG_VERSIONS " | " ${Result})
  return(PROPAGATE ${Result})
endfunction()
# clang-tools-N has the offload linkers, and brings clang-N and its LLVM.
ferry_any_of(Clang "clang-tools-\\0")
ferry_any_of(OpenMP "libomp-\\0-dev")

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME ferry)
set(CPACK_PACKAGE_CONTACT "The Ferry project")
set(CPACK_PACKAGE_DESCRIPTION
    "Compiler wrappers and a runtime that run OpenMP target regions on GPUs.")
# In /usr/lib, Ferry's libomptarget.so would take the place of LLVM's in every link.
set(CPACK_PACKAGING_INSTALL_PREFIX /opt/ferry)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/LinkIntoUsr.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# dpkg-shlibdeps would demand the LLVM of every Clang, where one is enough.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "${Clang}, ${OpenMP}, libc6, libffi8, libstdc++6, libzstd1, zlib1g")
include(CPack)
