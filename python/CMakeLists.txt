# share/anywarp/python goes on PYTHONPATH. It holds the package, and the module by which Python starts it.
set(startup ${PROJECT_BINARY_DIR}/share/anywarp/python)
file(MAKE_DIRECTORY ${startup})
foreach(name anywarp sitecustomize.py)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${startup}/${name} SYMBOLIC)
endforeach()
install(DIRECTORY anywarp DESTINATION share/anywarp/python PATTERN __pycache__ EXCLUDE)
install(FILES sitecustomize.py DESTINATION share/anywarp/python)
