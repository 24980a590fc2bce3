add_executable(ferry_profile_tests ProfileTest.cpp)
target_link_libraries(ferry_profile_tests PRIVATE ferry_report ferry_recorder GTest::gtest_main)
add_test(NAME report.units COMMAND ferry_profile_tests)

find_package(Python3 3.11 REQUIRED)
set(Environment PYTHONDONTWRITEBYTECODE=1 "TEST_PREFIX=${PROJECT_BINARY_DIR}"
                "TEST_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}/programs")
if(TARGET ferry_fake_cuda)
  list(APPEND Environment "TEST_FAKE_DRIVER=$<TARGET_FILE_DIR:ferry_fake_cuda>")
endif()

add_test(NAME report.programs COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/support.py)
set_tests_properties(report.programs PROPERTIES
  ENVIRONMENT "${Environment}" FIXTURES_SETUP ProfiledPrograms)
foreach(Group commands findings kernels page parts)
  add_test(NAME report.${Group}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${Group}_test.py)
  set_tests_properties(report.${Group} PROPERTIES
    ENVIRONMENT "${Environment}" FIXTURES_REQUIRED ProfiledPrograms TIMEOUT 300)
endforeach()
