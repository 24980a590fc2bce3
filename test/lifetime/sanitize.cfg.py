"""Makes a variant of the compile-and-run suite run on a sanitized build of the host library."""

import shlex
from pathlib import Path
from typing import Any

config: Any = globals()["config"]

config.available_features.add(f"{config.sanitizer}-sanitizer")
config.substitutions = [
    (name, f"{text} -g -fsanitize={config.sanitizer}" if name in ("%cc", "%cxx") else text)
    for name, text in config.substitutions
]

config.substitutions.append(("%sanitized-root", shlex.quote(config.sanitized_root)))

symbolizer = f"external_symbolizer_path={config.llvm_bin}/llvm-symbolizer"
config.environment["LD_LIBRARY_PATH"] = f"{config.sanitized_root}/lib"
if config.sanitizer == "thread":
    # libomp is not instrumented. Archer tells the sanitizer how it orders threads.
    config.environment.update(
        OMP_TOOL_LIBRARIES=str(Path(config.llvm_bin).parent / "lib/libarcher.so"),
        TSAN_OPTIONS=f"{symbolizer} ignore_noninstrumented_modules=1 halt_on_error=1 "
        "die_after_fork=0 atexit_sleep_ms=0",
    )
else:
    # libomp has no frame pointers, so only the slow unwinder reaches the suppressed function.
    suppressions = Path(__file__).with_name("leaks.supp")
    config.environment.update(
        ASAN_OPTIONS=f"{symbolizer} detect_leaks=1 fast_unwind_on_malloc=0",
        LSAN_OPTIONS=f'suppressions="{suppressions}" print_suppressions=0',
    )
