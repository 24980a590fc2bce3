file(GLOB Sources CONFIGURE_DEPENDS launch/*.cpp ferry/*.cpp)
add_executable(ferry ${Sources})
target_compile_definitions(ferry PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(ferry PRIVATE ferry_driver ferry_support ferry_base)
ferry_place(ferry bin)
add_dependencies(ferry_tools ferry ferry_standins)

add_subdirectory(machine)
add_subdirectory(report)
