find_package(nlohmann_json 3 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(anywarp ${sources})
target_link_libraries(anywarp PRIVATE anywarp_compiler anywarp_report nlohmann_json::nlohmann_json)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/anywarp)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/kernels/include ${PROJECT_BINARY_DIR}/share/anywarp/kernels SYMBOLIC)
