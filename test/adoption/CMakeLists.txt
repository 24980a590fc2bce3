# Choosing devices, OpenACC, the examples for several devices, and the commands that ask the machine.

find_package(Python3 3.11 REQUIRED)

set(Environment "TEST_PREFIX=${PROJECT_BINARY_DIR}" "PYTHONDONTWRITEBYTECODE=1")
if(TARGET ferry_fake_cuda)
  list(APPEND Environment "TEST_FAKE_DRIVER=$<TARGET_FILE_DIR:ferry_fake_cuda>")
endif()

foreach(Topic choice commands examples openacc settings)
  add_test(NAME adoption.${Topic}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${Topic}_test.py -v)
  set_tests_properties(adoption.${Topic} PROPERTIES ENVIRONMENT "${Environment}" TIMEOUT 600)
endforeach()
