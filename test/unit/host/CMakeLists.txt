add_library(ferry_host_fixture OBJECT FakeProgram.cpp MockGpu.cpp)
target_link_libraries(ferry_host_fixture PUBLIC ferry_host GTest::gtest_main)
target_compile_options(ferry_host_fixture PUBLIC -O0)

function(ferry_add_host_test Name Program)
  add_executable(${Program} ${ARGN})
  target_link_libraries(${Program} PRIVATE ferry_host_fixture ferry_host)
  add_test(NAME ${Name} COMMAND ${Program})
  set_tests_properties(${Name} PROPERTIES TIMEOUT 300)
endfunction()

ferry_add_host_test(unit.host ferry_host_tests
                    LaunchTest.cpp MappingTest.cpp TableTest.cpp ThreadTest.cpp)

# Apart, because these start Ferry's workers, which the others' forks do not expect.
ferry_add_host_test(unit.chains ferry_chain_tests ChainTest.cpp)
# Ferry forms chains only if the process finds its task functions before libomp's.
set_target_properties(ferry_chain_tests PROPERTIES ENABLE_EXPORTS ON)

# Apart, because tracing stays on once it is.
ferry_add_host_test(unit.trace ferry_trace_tests TraceTest.cpp)
