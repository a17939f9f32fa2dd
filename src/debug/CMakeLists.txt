anywarp_library(anywarp_debug anywarp_device anywarp_interpreter anywarp_report)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/anywarp)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gdb_commands.py ${PROJECT_BINARY_DIR}/share/anywarp/gdb_commands.py SYMBOLIC)
install(FILES gdb_commands.py DESTINATION share/anywarp)
