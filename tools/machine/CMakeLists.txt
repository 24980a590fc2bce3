# The commands of `ferry` that ask the machine. They find devices with the host library's own code,
# of which the archive lets the linker take only what they call.
add_library(ferry_host_archive STATIC $<TARGET_OBJECTS:ferry_host>)
target_link_libraries(ferry_host_archive PUBLIC ferry_device ferry_base ferry_selector)

file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
target_sources(ferry PRIVATE ${Sources})
target_link_libraries(ferry PRIVATE ferry_host_archive)
