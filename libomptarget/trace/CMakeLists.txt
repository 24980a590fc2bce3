add_library(ferry_trace STATIC Catalogue.cpp Lane.cpp Ranges.cpp Sinks.cpp Stream.cpp)
target_link_libraries(ferry_trace PUBLIC ferry_support)
