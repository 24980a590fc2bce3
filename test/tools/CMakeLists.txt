find_package(Python3 3.11 REQUIRED)

# The name has what a shell or a linker flag could misread.
set(Prefix "${CMAKE_CURRENT_BINARY_DIR}/Ferry's moved,tree")
add_test(NAME tools.install
         COMMAND ${CMAKE_COMMAND} "-DBUILD=${PROJECT_BINARY_DIR}" "-DPREFIX=${Prefix}"
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/InstallAndMove.cmake)
set_tests_properties(tools.install PROPERTIES FIXTURES_SETUP MovedInstallation)

set(Environment "TEST_PREFIX=${Prefix}" "TEST_BUILD=${PROJECT_BINARY_DIR}")
if(TARGET ferry_fake_cuda)
  list(APPEND Environment "TEST_FAKE_DRIVER=$<TARGET_FILE_DIR:ferry_fake_cuda>")
endif()

# Adds a test for each class of File that the further arguments name.
function(ferry_add_tool_tests Version File)
  foreach(Group IN LISTS ARGN)
    add_test(NAME tools.clang-${Version}.${Group}
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${File} ${Group})
    set_tests_properties(tools.clang-${Version}.${Group} PROPERTIES
      ENVIRONMENT "${Environment};FERRY_CLANG=clang-${Version}"
      FIXTURES_REQUIRED MovedInstallation TIMEOUT 600)
  endforeach()
endfunction()

foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  ferry_add_tool_tests(${Version} toolchain_test.py
                       Wrappers DefaultTargets Libraries ChoiceOfClang PlainClang FerryCommand)
  ferry_add_tool_tests(${Version} options_test.py DeviceLink GpuOptions Messages)
  ferry_add_tool_tests(${Version} projects_test.py BuildSystems Packages)
  ferry_add_tool_tests(${Version} builds_test.py Builds)
endforeach()
list(GET FERRY_CLANG_VERSIONS -1 Newest)
ferry_add_tool_tests(${Newest} projects_test.py DebianPackage)
if(22 IN_LIST FERRY_CLANG_VERSIONS)
  ferry_add_tool_tests(22 fortran_test.py Fortran)
endif()

add_test(NAME tools.comparison
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/comparison_test.py)
