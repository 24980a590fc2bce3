ferry_add_host_test(unit.model ferry_model_tests Model.cpp ModelTest.cpp)
# After the fixture's -O0: most of the time goes into comparing bytes.
set_source_files_properties(Model.cpp PROPERTIES COMPILE_OPTIONS -O3)
