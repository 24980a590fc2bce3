# Clang's <math.h> for NVIDIA GPUs also defines functions that only CUDA has. They would replace the
# program's own of the same name, or clash with its variables and macros. So this writes headers that
# give them other names, unless the C library has declared them too.

set(Hide "")
set(Restore "")
# Condition is for the preprocessor. Each name of TWINS has a twin for floats.
function(ferry_hide_unless Condition)
  cmake_parse_arguments(PARSE_ARGV 1 Own "" "" "TWINS;ALONE")
  list(TRANSFORM Own_TWINS APPEND f OUTPUT_VARIABLE OfFloats)
  string(APPEND Hide "#if !(${Condition})\n")
  string(APPEND Restore "#if !(${Condition})\n")
  foreach(Name IN LISTS Own_TWINS OfFloats Own_ALONE)
    string(APPEND Hide "#pragma push_macro(\"${Name}\")\n#undef ${Name}\n"
                       "#define ${Name} __ferry_cuda_${Name}\n")
    string(APPEND Restore "#pragma pop_macro(\"${Name}\")\n")
  endforeach()
  set(Hide "${Hide}#endif\n" PARENT_SCOPE)
  set(Restore "${Restore}#endif\n" PARENT_SCOPE)
endfunction()

ferry_hide_unless(0
  TWINS cyl_bessel_i0 cyl_bessel_i1 erfcinv erfcx erfinv fdivide norm norm3d norm4d normcdf normcdfinv
        powi rcbrt rhypot rnorm rnorm3d rnorm4d sincospi
  ALONE llmax llmin max min ullmax ullmin umax umin)
ferry_hide_unless("defined __USE_MISC || defined __USE_XOPEN" TWINS j0 j1 jn y0 y1 yn)
ferry_hide_unless("defined __USE_GNU" TWINS exp10 sincos)
ferry_hide_unless("__GLIBC_MINOR__ >= 41 && __GLIBC_USE_IEC_60559_FUNCS_EXT_C23" TWINS cospi sinpi)
ferry_hide_unless("__GLIBC_MINOR__ >= 42 && __GLIBC_USE_IEC_60559_FUNCS_EXT_C23" TWINS rsqrt)

foreach(Header __clang_cuda_math.h __clang_cuda_cmath.h)
  set(Wrapper ${PROJECT_BINARY_DIR}/lib/ferry/include/gpu/${Header})
  file(CONFIGURE OUTPUT ${Wrapper} CONTENT [[
#ifndef __OPENMP_NVPTX__
#include_next <${Header}>
#else
${Hide}#include_next <${Header}>
${Restore}#endif
]])
  install(FILES ${Wrapper} DESTINATION lib/ferry/include/gpu)
endforeach()
