add_library(ferry_support STATIC Error.cpp Messages.cpp Settings.cpp)
target_link_libraries(ferry_support PUBLIC Ferry::LLVMSupport)
