add_executable(ferry_device_tests
  CopyHelpersTest.cpp
  FaultTest.cpp
  MemoryTest.cpp
  MockPlugin.cpp
  PinTest.cpp
  PluginTest.cpp
  QueueTest.cpp
  SupportTest.cpp
  TransferTest.cpp)
target_link_libraries(ferry_device_tests PRIVATE ferry_device GTest::gtest_main)
target_compile_options(ferry_device_tests PRIVATE -O1)
target_compile_definitions(ferry_device_tests PRIVATE FERRY_TEXT_FILE="${CMAKE_CURRENT_LIST_FILE}")

add_test(NAME unit.device COMMAND ferry_device_tests)
set_tests_properties(unit.device PROPERTIES TIMEOUT 300)
