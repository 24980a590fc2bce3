file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
add_library(ferry_device STATIC ${Sources} ../image/SourceText.cpp)
target_link_libraries(ferry_device PUBLIC ferry_plugin_loader ferry_trace)
