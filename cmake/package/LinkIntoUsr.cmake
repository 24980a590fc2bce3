# Run by CPack on the staged files: lets the shell, CMake and pkg-config find Ferry under /usr.
set(Prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(Usr ${CPACK_TEMPORARY_DIRECTORY}/usr)

file(GLOB Paths RELATIVE ${Prefix} ${Prefix}/bin/* ${Prefix}/lib/cmake/*)
foreach(Path IN LISTS Paths)
  cmake_path(GET Path PARENT_PATH Folder)
  file(MAKE_DIRECTORY ${Usr}/${Folder})
  file(RELATIVE_PATH Destination ${Usr}/${Folder} ${Prefix}/${Path})
  file(CREATE_LINK ${Destination} ${Usr}/${Path} SYMBOLIC)
endforeach()

# pkg-config does not follow a link to find its file's folder.
file(GLOB Paths RELATIVE ${Prefix} ${Prefix}/lib/pkgconfig/*)
foreach(Path IN LISTS Paths)
  file(READ ${Prefix}/${Path} Text)
  string(REPLACE "/../..\n" "/../../..${CPACK_PACKAGING_INSTALL_PREFIX}\n" Text "${Text}")
  file(WRITE ${Usr}/${Path} "${Text}")
endforeach()
