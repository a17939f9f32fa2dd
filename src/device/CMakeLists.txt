anywarp_library(anywarp_device anywarp_interpreter anywarp_ptx anywarp_engine anywarp_report anywarp_support Threads::Threads
                ${CMAKE_DL_LIBS})
find_package(nlohmann_json 3 REQUIRED)
target_link_libraries(anywarp_device PRIVATE nlohmann_json::nlohmann_json)
# Not a system folder: it must come before any installed toolkit.
target_include_directories(anywarp_device PUBLIC ${PROJECT_SOURCE_DIR}/toolkit/include)
