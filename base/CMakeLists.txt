add_library(ferry_base STATIC CacheFolder.cpp DiskCache.cpp ElfView.cpp Failure.cpp
            PtxScanner.cpp PtxView.cpp)
# Apart, because it needs LLVM's support library and most plugins do not.
add_library(ferry_selector STATIC OneApiSelector.cpp)
target_link_libraries(ferry_selector PUBLIC Ferry::LLVMSupport)
