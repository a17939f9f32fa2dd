find_package(nlohmann_json 3 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(anywarp ${sources})
target_link_libraries(anywarp PRIVATE anywarp_compiler anywarp_report nlohmann_json::nlohmann_json)

# For editors, which want the name of a program.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(CREATE_LINK anywarp ${PROJECT_BINARY_DIR}/bin/anywarp-gdb SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/bin/anywarp-gdb DESTINATION bin)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/anywarp)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/kernels/include ${PROJECT_BINARY_DIR}/share/anywarp/kernels SYMBOLIC)
