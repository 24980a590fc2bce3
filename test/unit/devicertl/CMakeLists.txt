add_executable(ferry_devicertl_tests ExactSumTest.cpp GeometryTest.cpp HeapTest.cpp ScheduleTest.cpp
               ${PROJECT_SOURCE_DIR}/libomptarget/launch/Geometry.cpp)
target_link_libraries(ferry_devicertl_tests PRIVATE GTest::gtest_main Threads::Threads)
add_test(NAME devicertl-arithmetic COMMAND ferry_devicertl_tests)
