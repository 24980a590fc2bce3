# The readers of images need nothing else of the host library.
set(Sources libomptarget/image/ImageSymbols.cpp libomptarget/image/SourceText.cpp
    compiler/nvptx/PtxRepairs.cpp plugins/cuda/Images.cpp)
list(TRANSFORM Sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_executable(ferry_image_tests ImageTest.cpp PtxRepairsTest.cpp PtxScannerTest.cpp ${Sources})
target_compile_options(ferry_image_tests PRIVATE -O0)
target_link_libraries(ferry_image_tests PRIVATE ferry_base ferry_support GTest::gtest_main)
add_test(NAME unit.image COMMAND ferry_image_tests)
