find_package(Python3 3.11 REQUIRED)

# The name has what a shell or a linker flag could misread.
set(Prefix "${CMAKE_CURRENT_BINARY_DIR}/Ferry's moved,tree")
add_test(NAME tools.install
         COMMAND ${CMAKE_COMMAND} "-DBUILD=${PROJECT_BINARY_DIR}" "-DPREFIX=${Prefix}"
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/InstallAndMove.cmake)
set_tests_properties(tools.install PROPERTIES FIXTURES_SETUP MovedInstallation)

set(Environment "TEST_PREFIX=${Prefix}")
if(TARGET ferry_fake_cuda)
  list(APPEND Environment "TEST_FAKE_DRIVER=$<TARGET_FILE_DIR:ferry_fake_cuda>")
endif()

foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  foreach(Group Wrappers DefaultTargets Libraries ChoiceOfClang PlainClang FerryCommand)
    add_test(NAME tools.clang-${Version}.${Group}
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/toolchain_test.py ${Group})
    set_tests_properties(tools.clang-${Version}.${Group} PROPERTIES
      ENVIRONMENT "${Environment};FERRY_CLANG=clang-${Version}"
      FIXTURES_REQUIRED MovedInstallation TIMEOUT 300)
  endforeach()
endforeach()

add_test(NAME tools.comparison
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/comparison_test.py)
