/// \file
/// A library with the name and the symbol version of LLVM's libomptarget, and no functions. It
/// needs Ferry's library, where the loader finds them: a symbol with no version satisfies any.
#include <cstdlib>
#include <string_view>

/// `ferry run` preloads Ferry for one program, and not for those that it starts in turn. It puts
/// its two names last, and a colon after each name before them.
[[gnu::constructor]] static void restorePreloads() {
  char *List = std::getenv("LD_PRELOAD");
  size_t Ours = std::string_view(List ? List : "").find("libferry-preload.so:");
  if (Ours == 0)
    unsetenv("LD_PRELOAD");
  else if (Ours != std::string_view::npos)
    List[Ours - 1] = '\0';
}
