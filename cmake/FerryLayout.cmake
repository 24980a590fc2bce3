# Compiler options, and the layout that the build tree shares with an installed one.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections
                    -fdata-sections $<$<BOOL:${FERRY_WERROR}>:-Werror>)
add_link_options(-Wl,--gc-sections)
include_directories(${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
include(FerrySanitize)

# Builds Target into Folder of the build tree, and installs it at the same place.
function(ferry_place Target Folder)
  set_target_properties(${Target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${Folder}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${Folder})
  install(TARGETS ${Target} RUNTIME DESTINATION ${Folder} LIBRARY DESTINATION ${Folder})
endfunction()

# Makes Path, in the build tree and in an installed one, a relative link to Destination.
function(ferry_place_link Path Destination)
  cmake_path(GET Path PARENT_PATH Folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${Folder})
  file(CREATE_LINK ${Destination} ${PROJECT_BINARY_DIR}/${Path} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${Path} DESTINATION ${Folder})
endfunction()

file(GLOB_RECURSE PublicHeaders RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/include/*.h)
foreach(Header IN LISTS PublicHeaders)
  configure_file(${Header} ${Header} COPYONLY)
endforeach()
install(DIRECTORY include/ DESTINATION include)
