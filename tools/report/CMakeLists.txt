# The page's style and scripts go into its HTML, and that into Page.cpp as one string.
set(Scripts page/words.js page/problems.js page/usage.js page/timeline.js page/tables.js
            page/roofline.js page/main.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             page/report.html page/report.css ${Scripts})
file(READ page/report.css STYLE)
set(SCRIPT "")
foreach(Path IN LISTS Scripts)
  file(READ ${Path} Text)
  string(APPEND SCRIPT "${Text}")
endforeach()
file(READ page/report.html Page)
string(CONFIGURE "${Page}" Page @ONLY)
file(CONFIGURE OUTPUT report.html.inc CONTENT [[R"page(@Page@)page"]] @ONLY)

add_library(ferry_report STATIC Diff.cpp Findings.cpp Json.cpp KernelLimit.cpp LineFindings.cpp
            Narrowing.cpp Ncu.cpp Page.cpp Part.cpp Profile.cpp RunFindings.cpp Sources.cpp
            Summary.cpp Words.cpp)
target_include_directories(ferry_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ferry_report PUBLIC ferry_profile_format ferry_support)

target_sources(ferry PRIVATE ReportCommand.cpp RunCommand.cpp RunFolder.cpp)
target_link_libraries(ferry PRIVATE ferry_report)
