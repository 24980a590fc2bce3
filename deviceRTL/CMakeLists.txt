# For each Clang: the device runtime as bitcode, which the pass plugin links into every GPU module,
# and empty stand-ins for the files in which Clang's driver expects LLVM's runtime.

set(Sources Accumulators Allocators Barrier Cancellation Characters Complex DispatchedLoop Doacross
            Exceptions Extensions IndirectCalls Kernel Lanes LibC Locks Malloc Parallel Queries
            Reduction SharedStack StaticLoop Strings Synchronization Tasks)
set(Nvptx --target=nvptx64-nvidia-cuda -march=sm_70 -nogpulib -Wno-unknown-cuda-version -emit-llvm -c)
set(Spirv --target=spirv64-intel -nogpulib -emit-llvm -c)
set(Flags -std=c++20 -O2 -ffreestanding -fno-exceptions -fno-rtti -fconvergent-functions
          -fno-vectorize -fno-slp-vectorize -fvisibility=hidden -Wall
          $<$<BOOL:${FERRY_WERROR}>:-Werror> -I${PROJECT_SOURCE_DIR})
# Clang 19 and 20 look for one bitcode file for each architecture.
set(Architectures 70 72 75 80 86 87 89 90 90a 100 100a 101 101a 120 120a)

function(ferry_add_bitcode Output Version)
  cmake_parse_arguments(PARSE_ARGV 2 Own "" "" "SOURCES;FLAGS")
  cmake_path(GET Output STEM Library)
  set(Pieces "")
  foreach(Source IN LISTS Own_SOURCES)
    cmake_path(GET Source FILENAME Name)
    set(Piece ${CMAKE_CURRENT_BINARY_DIR}/${Library}-${Name}-${Version}.bc)
    add_custom_command(OUTPUT ${Piece}
      COMMAND ${FERRY_CLANG_${Version}} ${Own_FLAGS} ${Flags} -MD -MF ${Piece}.d
              ${CMAKE_CURRENT_SOURCE_DIR}/${Source}.cpp -o ${Piece}
      DEPENDS ${Source}.cpp DEPFILE ${Piece}.d COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND Pieces ${Piece})
  endforeach()
  add_custom_command(OUTPUT ${Output}
    COMMAND ${FERRY_LLVM_${Version}_ROOT}/bin/llvm-link ${Pieces} -o ${Output}
    DEPENDS ${Pieces} VERBATIM)
endfunction()

add_custom_target(ferry_device_code ALL)
foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  set(Folder ${PROJECT_BINARY_DIR}/lib/ferry/clang-${Version})
  file(MAKE_DIRECTORY ${Folder})

  set(Runtime ${Folder}/ferry-nvptx.bc)
  ferry_add_bitcode(${Runtime} ${Version} SOURCES ${Sources} Streams WideIntegers
                    FLAGS ${Nvptx} --cuda-feature=+ptx70)
  if(Version GREATER_EQUAL 22)
    ferry_add_bitcode(${Folder}/ferry-spirv.bc ${Version}
                      SOURCES ${Sources} arch/SpirvMath FLAGS ${Spirv})
    ferry_add_bitcode(${Folder}/ferry-spirv-support.bc ${Version}
                      SOURCES arch/SpirvSupport FLAGS ${Spirv})
    ferry_add_bitcode(${Folder}/ferry-fortran.bc ${Version}
                      SOURCES Complex fortran/Arrays fortran/Numbers fortran/Output
                      FLAGS -fPIC -fno-math-errno -fno-unroll-loops -ffp-contract=off -emit-llvm -c)
    list(APPEND Runtime ${Folder}/ferry-spirv.bc ${Folder}/ferry-spirv-support.bc
                        ${Folder}/ferry-fortran.bc)
  endif()

  set(Empty ${Folder}/libomptarget-nvptx.bc)
  add_custom_command(OUTPUT ${Empty}
    COMMAND ${FERRY_CLANG_${Version}} ${Nvptx} -x c /dev/null -o ${Empty} VERBATIM)
  set(StandIns ${Empty})
  if(Version LESS 21)
    set(Archive ${Folder}/libomptarget.devicertl.a)
    foreach(Architecture IN LISTS Architectures)
      list(APPEND StandIns ${Folder}/libomptarget-nvptx-sm_${Architecture}.bc)
      file(CREATE_LINK libomptarget-nvptx.bc ${Folder}/libomptarget-nvptx-sm_${Architecture}.bc
           SYMBOLIC)
    endforeach()
  else()
    set(Archive ${Folder}/libompdevice.a)
  endif()
  file(CONFIGURE OUTPUT ${Archive} CONTENT "!<arch>\n")

  add_custom_target(ferry_device_runtime_${Version} DEPENDS ${Runtime} ${Empty})
  add_dependencies(ferry_device_code ferry_device_runtime_${Version})
  install(FILES ${Runtime} ${StandIns} ${Archive} DESTINATION lib/ferry/clang-${Version})
endforeach()

# Those in gpu/ are searched before the system's headers, and the other after Clang's own.
foreach(Header gpuintrin.h gpu/complex.h gpu/complex_cmath.h gpu/ferry_complex.inc gpu/stdio.h
               gpu/features.h gpu/bits/random.tcc)
  cmake_path(GET Header PARENT_PATH Folder)
  configure_file(include/${Header} ${PROJECT_BINARY_DIR}/lib/ferry/include/${Header} COPYONLY)
  install(FILES include/${Header} DESTINATION lib/ferry/include/${Folder})
endforeach()
include(CudaMathNames.cmake)
