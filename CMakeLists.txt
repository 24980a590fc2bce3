cmake_minimum_required(VERSION 3.25)
project(Ferry VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "An OpenMP offload runtime for Clang")

option(FERRY_BUILD_TESTS "Build the tests and benchmarks" ON)
option(FERRY_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(FerryLayout)
include(FerryDependencies)

set(Parts libomptarget plugins deviceRTL passes tools)
if(FERRY_BUILD_TESTS)
  enable_testing()
  list(APPEND Parts test test/unit/host test/unit/device test/unit/devicertl test/plugins test/tools benchmarks)
endif()
foreach(Part IN LISTS Parts)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${Part}/CMakeLists.txt AND NOT Part IN_LIST FERRY_SKIP)
    add_subdirectory(${Part})
  endif()
endforeach()
