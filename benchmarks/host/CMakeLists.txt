add_executable(ferry_host_benchmarks
  HostCosts.cpp
  IdlePlugin.cpp
  ${PROJECT_SOURCE_DIR}/test/unit/host/FakeProgram.cpp)
target_link_libraries(ferry_host_benchmarks PRIVATE ferry_host benchmark::benchmark_main)
# Ferry forms chains only if the process finds its task functions before libomp's.
set_target_properties(ferry_host_benchmarks PROPERTIES ENABLE_EXPORTS ON)
