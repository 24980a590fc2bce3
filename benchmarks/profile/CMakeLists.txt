add_executable(ferry_profile_benchmarks ProfileCosts.cpp)
target_link_libraries(ferry_profile_benchmarks PRIVATE ferry_report ferry_recorder
                      benchmark::benchmark_main)
