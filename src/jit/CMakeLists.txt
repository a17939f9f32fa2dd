find_package(nlohmann_json 3 REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

set(math_source ${CMAKE_CURRENT_SOURCE_DIR}/math/hot_functions.cpp)
set(math_bitcode ${CMAKE_CURRENT_BINARY_DIR}/hot_functions.bc)
add_custom_command(
  OUTPUT ${math_bitcode}
  COMMAND ${ANYWARP_CLANG} -std=c++20 -O2 -ffp-contract=off -fno-math-errno -fno-slp-vectorize -I${PROJECT_SOURCE_DIR}/src
          -MD -MF ${math_bitcode}.d -emit-llvm -c ${math_source} -o ${math_bitcode}
  DEPENDS ${math_source}
  DEPFILE ${math_bitcode}.d
  VERBATIM)
set_source_files_properties(math/bitcode.cpp PROPERTIES OBJECT_DEPENDS ${math_bitcode}
                            COMPILE_OPTIONS -Wa,-I${CMAKE_CURRENT_BINARY_DIR})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${math_source} ${CMAKE_CURRENT_SOURCE_DIR}/program/main.cpp)
add_library(anywarp_jit MODULE ${sources})
target_include_directories(anywarp_jit SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_source_files_properties(runner.cpp pending_sums.cpp PROPERTIES COMPILE_OPTIONS -O2)
# Nearly all of a compilation's time is spent inside LLVM, so this folder is built for build speed.
target_compile_options(anywarp_jit PRIVATE -O1)
target_link_libraries(anywarp_jit PRIVATE anywarp_interpreter anywarp_engine anywarp_ptx anywarp_support nlohmann_json::nlohmann_json LLVM ${CMAKE_DL_LIBS})
target_link_options(anywarp_jit PRIVATE LINKER:--no-undefined,--as-needed)
set_source_files_properties(math/bitcode.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(anywarp-jit program/main.cpp)
target_link_libraries(anywarp-jit PRIVATE anywarp_ptx anywarp_support nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(anywarp-jit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} BUILD_RPATH $ORIGIN)
install(TARGETS anywarp-jit RUNTIME DESTINATION lib)
