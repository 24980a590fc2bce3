# libFuzzer targets. Whatever compiles the rest of Ferry, these need Clang, hence custom commands.
if(FERRY_SANITIZE) # Its libraries may be for a sanitizer that excludes these.
  return()
endif()
file(GLOB Fuzzer ${FERRY_LLVM_22_ROOT}/lib/clang/22/lib/*/libclang_rt.fuzzer*.a)
if(NOT FERRY_CLANG_22 OR NOT Fuzzer)
  message(STATUS "The fuzz targets are off: they need clang-22 and libclang-rt-22-dev")
  return()
endif()

# The depth of the stack varies with its random address, and would make runs differ.
set(Clang ${FERRY_CLANG_22} --driver-mode=g++ -fsanitize=fuzzer,address,undefined
          -fno-sanitize-recover=all -fno-sanitize-coverage=stack-depth)
# The ordinary build judges warnings.
set(Flags -std=c++20 -w -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -ffunction-sections
          -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
          -I${PROJECT_BINARY_DIR}/tools/report -isystem${FERRY_LLVM_22_ROOT}/include)

# Adds the program fuzz-<Name>. Its sources, given from the root and without ".cpp", are
# instrumented; whatever else they call comes from the ordinary libraries.
function(ferry_add_fuzzer Name Runs)
  set(Objects "")
  foreach(Source test/fuzz/Target ${ARGN})
    string(REPLACE "/" "-" Stem ${Source})
    if(NOT TARGET fuzz_${Stem})
      add_custom_command(OUTPUT ${Stem}.o DEPFILE ${Stem}.d VERBATIM
        COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${Clang} ${Flags} -MD -MF ${Stem}.d
                -c ${PROJECT_SOURCE_DIR}/${Source}.cpp -o ${Stem}.o)
      add_custom_target(fuzz_${Stem} DEPENDS ${Stem}.o)
    endif()
    list(APPEND Objects ${Stem}.o)
  endforeach()
  set(Libraries ferry_plugin_loader ferry_base ferry_support)
  list(TRANSFORM Libraries REPLACE ".+" "$<TARGET_FILE:\\0>")
  # With muldefs, the first definition of a function wins.
  add_custom_command(OUTPUT fuzz-${Name} DEPENDS ${Objects} ${Libraries} VERBATIM
    COMMAND ${Clang} -fuse-ld=lld -Wl,--gc-sections,-z,muldefs ${Objects} ${Libraries}
            ${FERRY_LLVM_22_ROOT}/lib/libLLVMSupport.a ${FERRY_LLVM_22_ROOT}/lib/libLLVMDemangle.a
            -o fuzz-${Name})
  add_custom_target(ferry_fuzz_${Name} ALL DEPENDS fuzz-${Name})
  list(TRANSFORM Objects REPLACE "(.+)\\.o$" "fuzz_\\1")
  add_dependencies(ferry_fuzz_${Name} ${Objects})

  add_test(NAME fuzz.${Name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/fuzz
           --build ${PROJECT_BINARY_DIR} --runs ${Runs} ${Name})
endfunction()

if(TARGET ferry_plugin_level_zero)
  set(LevelZero plugins/level_zero/Image)
endif()
ferry_add_fuzzer(images 20000 test/fuzz/Images libomptarget/image/ImageSymbols
  libomptarget/image/Library libomptarget/image/SourceText base/ElfView
  base/PtxScanner base/PtxView plugins/cuda/Images ${LevelZero} tools/machine/ProgramFile)
ferry_add_fuzzer(settings 5000 test/fuzz/Settings libomptarget/runtime/DeviceChoice
  libomptarget/runtime/DeviceTraits base/OneApiSelector libomptarget/support/Rank
  libomptarget/support/SettingKinds libomptarget/support/Settings base/DiskCache)
ferry_add_fuzzer(profiles 2000 test/fuzz/Profiles libomptarget/profile/Timeline
  tools/report/Findings tools/report/Json tools/report/KernelLimit tools/report/LineFindings
  tools/report/Page tools/report/Part tools/report/Profile tools/report/RunFindings
  tools/report/Sources tools/report/Summary tools/report/Words)
ferry_add_fuzzer(cache 2000 test/fuzz/Cache base/CacheFolder base/DiskCache)
