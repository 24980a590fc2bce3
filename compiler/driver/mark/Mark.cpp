/// \file
/// The link's own definition of FERRY_VERSION_SYMBOL.
#include "compiler/driver/PluginProtocol.h"

#define QUOTED "\"" FERRY_VERSION_SYMBOL "\""
asm(".pushsection .rodata.ferry, \"aG\", @progbits, " FERRY_VERSION_GROUP FERRY_CLANG ", comdat\n"
    ".globl " QUOTED "\n.hidden " QUOTED "\n" QUOTED ": .byte 0\n.popsection");

/// The link asks for this.
extern "C" [[gnu::visibility("hidden")]] const char __ferry_mark = 0;
