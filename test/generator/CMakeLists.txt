# A quick batch of generated kernels for each device: every Clang and level once, or twice.
set(Check python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py --build ${PROJECT_BINARY_DIR})
add_test(NAME generator.cpu COMMAND ${Check} --device cpu --seed 400 --count 200)
set_tests_properties(generator.cpu PROPERTIES PROCESSORS 2)
if(TARGET ferry_emulator)
  add_test(NAME generator.emulator COMMAND ${Check} --device emulator --count 400)
  set_tests_properties(generator.emulator PROPERTIES PROCESSORS 2)
endif()
