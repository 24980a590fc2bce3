add_executable(ferry_host_benchmarks
  HostCosts.cpp
  IdlePlugin.cpp
  ${PROJECT_SOURCE_DIR}/test/unit/host/FakeProgram.cpp)
target_link_libraries(ferry_host_benchmarks PRIVATE ferry_host benchmark::benchmark_main)
