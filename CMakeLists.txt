cmake_minimum_required(VERSION 3.25)
project(Ferry VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "An OpenMP offload runtime for Clang")

option(FERRY_BUILD_TESTS "Build the tests and benchmarks" ON)
option(FERRY_ASSERTIONS "Check the compiler's invariants while it runs" OFF)
option(FERRY_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(FerryLayout)
include(FerryDependencies)

foreach(Folder base deviceRTL compiler plugins libomptarget tools cmake/package)
  add_subdirectory(${Folder})
endforeach()

if(FERRY_BUILD_TESTS)
  enable_testing()
  file(GLOB Suites CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} test/*/CMakeLists.txt
       test/unit/*/CMakeLists.txt)
  list(TRANSFORM Suites REPLACE "/CMakeLists.txt$" "")
  # Other suites build on the plugins' harness and on the host's fakes.
  set(Parts test test/plugins test/unit/host ${Suites} benchmarks)
  list(REMOVE_DUPLICATES Parts)
  foreach(Part IN LISTS Parts)
    add_subdirectory(${Part})
  endforeach()
endif()
