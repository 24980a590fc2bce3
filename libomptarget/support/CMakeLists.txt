file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
add_library(ferry_support STATIC ${Sources})
target_link_libraries(ferry_support PUBLIC Ferry::LLVMSupport)
