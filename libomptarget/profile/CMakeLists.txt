# What the runtime and the `ferry` command share.
add_library(ferry_profile_format STATIC RecordFile.cpp Timeline.cpp)
target_link_libraries(ferry_profile_format PUBLIC Ferry::LLVMSupport)

add_library(ferry_recorder STATIC BusyTime.cpp DataWatch.cpp Recorder.cpp Totals.cpp)
target_link_libraries(ferry_recorder PUBLIC ferry_profile_format ferry_support ferry_trace)
