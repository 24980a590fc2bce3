add_executable(ferry_host_tests
  FakeProgram.cpp
  LaunchTest.cpp
  MappingTest.cpp
  MockGpu.cpp
  TableTest.cpp
  ThreadTest.cpp)
target_link_libraries(ferry_host_tests PRIVATE ferry_host GTest::gtest_main)
target_compile_options(ferry_host_tests PRIVATE -O0)

add_test(NAME unit.host COMMAND ferry_host_tests)
set_tests_properties(unit.host PROPERTIES TIMEOUT 300)
