# That the manual is true: its commands run, what it names exists, and the layers are as it says.

find_package(Python3 3.11 REQUIRED)

set(Environment "TEST_PREFIX=${PROJECT_BINARY_DIR}" "PYTHONDONTWRITEBYTECODE=1")
if(TARGET ferry_fake_cuda)
  list(APPEND Environment "TEST_FAKE_DRIVER=$<TARGET_FILE_DIR:ferry_fake_cuda>")
endif()

foreach(Topic commands layers references)
  add_test(NAME docs.${Topic}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${Topic}_test.py -v)
  set_tests_properties(docs.${Topic} PROPERTIES ENVIRONMENT "${Environment}" TIMEOUT 600)
endforeach()
