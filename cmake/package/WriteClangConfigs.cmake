# Writes `ferry flags` as two configuration files of Clang VERSION, which work wherever PREFIX moves.
set(ENV{FERRY_CLANG} ${CLANG})
execute_process(COMMAND ${PREFIX}/bin/ferry flags OUTPUT_VARIABLE Flags COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(Flags UNIX_COMMAND "${Flags}")
file(REAL_PATH ${PREFIX} PREFIX)
string(REPLACE "${PREFIX}/" "<CFGDIR>/../../../" Flags "${Flags}")

function(write_config Name)
  list(JOIN Flags "\n" Lines)
  file(WRITE ${PREFIX}/lib/ferry/clang-${VERSION}/${Name}.cfg "${Lines}\n")
endfunction()

write_config(ferry-compile)
# A command that both compiles and links gets both files, and must load each plugin once.
list(FILTER Flags EXCLUDE REGEX "^-f(pass-)?plugin=")
write_config(ferry-link)
