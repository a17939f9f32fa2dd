cmake_minimum_required(VERSION 3.25)
project(anywarp VERSION 0.1.0 LANGUAGES C CXX)

add_library(anywarp_kernels INTERFACE)
add_library(anywarp::kernels ALIAS anywarp_kernels)
target_include_directories(anywarp_kernels INTERFACE kernels/include)
target_compile_features(anywarp_kernels INTERFACE cuda_std_17)
# A project that takes anywarp in with FetchContent wants the kernels, and need not have LLVM.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(cmake/Settings.cmake)
include(cmake/CpuPath.cmake)

# Each folder may use only those before it: see docs/architecture.md.
set(folders src/support src/report)
if(ANYWARP_CPU)
  list(APPEND folders src/ptx src/engine src/interpreter src/jit src/device src/debug src/check src/profile
       src/runtime src/frontend src/libraries src/mpi toolkit python)
endif()
list(APPEND folders src/compiler src/cli)
if(ANYWARP_CPU AND ANYWARP_TESTS)
  list(APPEND folders tests bench)
endif()
foreach(folder ${folders})
  file(GLOB present CONFIGURE_DEPENDS ${folder}/CMakeLists.txt)
  if(present)
    add_subdirectory(${folder})
  endif()
endforeach()

if(ANYWARP_CPU)
  include(cmake/ToolkitStandIn.cmake)
endif()
include(cmake/Install.cmake)
