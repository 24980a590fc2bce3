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

# Apart, because these start libomp's helper threads, which the others' forks and threads upset.
add_executable(ferry_chain_tests ChainTest.cpp FakeProgram.cpp MockGpu.cpp)
target_link_libraries(ferry_chain_tests PRIVATE ferry_host GTest::gtest_main)
target_compile_options(ferry_chain_tests PRIVATE -O0)
# Ferry forms chains only if the process finds its task functions before libomp's.
set_target_properties(ferry_chain_tests PROPERTIES ENABLE_EXPORTS ON)

add_test(NAME unit.chains COMMAND ferry_chain_tests)
set_tests_properties(unit.chains PROPERTIES TIMEOUT 300)
