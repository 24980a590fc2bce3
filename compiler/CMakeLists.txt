add_custom_target(ferry_tools)
add_custom_target(ferry_jit)
add_subdirectory(driver)

add_executable(ferry_assemble nvptx/assemble/Main.cpp nvptx/PtxRepairs.cpp)
target_link_libraries(ferry_assemble PRIVATE ferry_base Ferry::LLVMSupport)
set_target_properties(ferry_assemble PROPERTIES OUTPUT_NAME ptxas)
ferry_place(ferry_assemble lib/ferry/assemble)
add_dependencies(ferry_tools ferry_assemble)

configure_file(cpu/sanitized-ld ${PROJECT_BINARY_DIR}/lib/ferry/sanitized-ld COPYONLY)
install(PROGRAMS cpu/sanitized-ld DESTINATION lib/ferry)

# The rest is built once for each Clang, against its own LLVM.

# Gives Target the sources that match the further arguments. Reading LLVM's headers would be most
# of the build's time, so all targets of a version share them, precompiled.
function(ferry_build_against_llvm Target Version)
  file(GLOB Sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(${Target} PRIVATE ${Sources})
  target_include_directories(${Target} SYSTEM PRIVATE ${FERRY_LLVM_${Version}_ROOT}/include)
  # The time of these programs is spent inside LLVM and ptxas.
  target_compile_options(${Target} PRIVATE -fno-exceptions $<$<CONFIG:Release>:-O0>
                         $<$<BOOL:${FERRY_ASSERTIONS}>:-UNDEBUG>)
  if(Target STREQUAL ferry_ir_${Version})
    target_precompile_headers(${Target} PRIVATE <llvm/ADT/SetVector.h> <llvm/ADT/StringExtras.h>
      <llvm/Analysis/LoopInfo.h> <llvm/Analysis/ValueTracking.h> <llvm/IR/Dominators.h>
      <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>
      <llvm/Support/Error.h> <llvm/Transforms/Utils/BasicBlockUtils.h>)
  elseif(Target MATCHES "frontend|acc") # See frontend/Editor.h.
    target_compile_options(${Target} PRIVATE -fno-access-control -Wno-nonnull)
    target_precompile_headers(${Target} PRIVATE <clang/AST/ASTContext.h> <clang/AST/Attr.h>
      <clang/AST/ExprCXX.h> <clang/AST/StmtOpenMP.h>)
  else()
    target_precompile_headers(${Target} REUSE_FROM ferry_ir_${Version})
  endif()
endfunction()

function(ferry_add_part Part Version)
  add_library(ferry_${Part}_${Version} STATIC)
  ferry_build_against_llvm(ferry_${Part}_${Version} ${Version} ${ARGN})
endfunction()

# Makes the plugin or program Target of a part, as File below that Clang's folder. A plugin takes
# LLVM's symbols from the compiler that loads it.
function(ferry_add_product Part Version File)
  set(Target ferry_${Part}_${Version})
  set(Objects ferry_${Part}_objects_${Version})
  add_library(${Objects} OBJECT)
  ferry_build_against_llvm(${Objects} ${Version} ${ARGN})
  set(Libraries ${FERRY_LLVM_${Version}_ROOT}/lib)
  if(File MATCHES "\\.so$")
    add_library(${Target} MODULE)
    set_target_properties(${Target} PROPERTIES PREFIX "")
  else()
    add_executable(${Target})
    target_link_libraries(${Target} PRIVATE ${Libraries}/libLLVM.so Threads::Threads)
    set_target_properties(${Target} PROPERTIES INSTALL_RPATH ${Libraries} BUILD_WITH_INSTALL_RPATH ON)
  endif()
  target_link_libraries(${Target} PRIVATE ${Objects} ferry_shared_${Version} ferry_ir_${Version}
                        ferry_base)
  target_link_options(${Target} PRIVATE $<$<CONFIG:Release>:-s>)
  cmake_path(GET File STEM Name)
  cmake_path(GET File PARENT_PATH Folder)
  set_target_properties(${Target} PROPERTIES OUTPUT_NAME ${Name})
  ferry_place(${Target} lib/ferry/clang-${Version}/${Folder})
  add_dependencies(ferry_device_code ${Target})
endfunction()

set_property(SOURCE pipeline/Plugin.cpp PROPERTY COMPILE_DEFINITIONS FERRY_VERSION="${PROJECT_VERSION}")
foreach(Version IN LISTS FERRY_CLANG_VERSIONS)
  set(Shared reader/*.cpp plan/*.cpp lower/*.cpp host/*.cpp nvptx/*.cpp cpu/*.cpp)
  if(Version GREATER_EQUAL 22)
    list(APPEND Shared reader/flang/*.cpp spirv/*.cpp)
  endif()
  ferry_add_part(ir ${Version} ir/*.cpp)
  ferry_add_part(shared ${Version} ${Shared})

  ferry_add_product(passes ${Version} ferry-passes.so pipeline/*.cpp)
  ferry_add_product(frontend ${Version} ferry-frontend.so frontend/*.cpp)
  # Clang runs the two device links in place of its own, and so they have its names.
  ferry_add_product(nvptx_link ${Version} link/clang-nvlink-wrapper nvptx/link/*.cpp)
  if(Version GREATER_EQUAL 22)
    ferry_add_product(acc ${Version} ferry-acc.so acc/*.cpp)
    # This one sees every token, and walks each function many times.
    target_compile_options(ferry_acc_objects_${Version} PRIVATE $<$<CONFIG:Release>:-O1>)
    ferry_add_product(spirv_link ${Version} spirv-link spirv/link/*.cpp)
  endif()
  ferry_add_product(jit ${Version} ferry-jit nvptx/jit/*.cpp)
  add_dependencies(ferry_jit ferry_jit_${Version})
endforeach()
