# NVIDIA's math libraries, over CPU libraries. -lNAME links libanywarp_NAME.so, which is built from the folder NAME.

function(library_part name type folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} ${type} ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${name} SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/toolkit/include)
  target_link_libraries(${name} PRIVATE fmt::fmt anywarp_runtime ${ARGN})
  if(type STREQUAL SHARED)
    set_target_properties(${name} PROPERTIES SOVERSION 1 CXX_VISIBILITY_PRESET default)
    target_link_options(${name} PRIVATE LINKER:--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  endif()
endfunction()

library_part(anywarp_library_common STATIC common)
library_part(anywarp_driver SHARED driver)
# Under the driver's name, so that once it is loaded no other is.
set_target_properties(anywarp_driver PROPERTIES NO_SONAME ON SOVERSION "" SUFFIX .so.1)
target_link_options(anywarp_driver PRIVATE LINKER:-soname,libcuda.so.1)
library_part(anywarp_nvrtc SHARED nvrtc anywarp_library_common anywarp_compiler)
library_part(anywarp_curand SHARED curand anywarp_library_common)

set(ANYWARP_SOBOL_DIR ${PROJECT_BINARY_DIR}/deps/sobol CACHE PATH "SciPy's _sobol_direction_numbers.npz, unzipped")
if(EXISTS ${ANYWARP_SOBOL_DIR}/vinit.npy)
  target_compile_definitions(anywarp_curand PRIVATE ANYWARP_SOBOL_DIR="${ANYWARP_SOBOL_DIR}")
else()
  message(WARNING "No table in ANYWARP_SOBOL_DIR (${ANYWARP_SOBOL_DIR}): programs cannot use cuRAND's Sobol generators.")
endif()

# Asks the compiler: conda-forge's does not see the system's headers. An answer of no is not kept.
include(CheckIncludeFileCXX)
function(check_header header result)
  if(NOT ${result})
    unset(${result} CACHE)
  endif()
  check_include_file_cxx(${header} ${result})
endfunction()

check_header(kissfft/kissfft.hh HAS_KISSFFT)
if(HAS_KISSFFT)
  library_part(anywarp_cufft SHARED cufft anywarp_library_common)
  # Spares each complex product a test for NaN. GCC's vectoriser makes the butterflies slower.
  target_compile_options(anywarp_cufft PRIVATE -fcx-limited-range -fno-tree-vectorize)
else()
  message(WARNING "KISS FFT is missing: programs cannot use cuFFT.")
endif()

find_library(OPENBLAS_LIBRARY openblas)
find_path(OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas)
if(OPENBLAS_LIBRARY AND OPENBLAS_INCLUDE_DIR)
  add_library(openblas INTERFACE IMPORTED)
  target_link_libraries(openblas INTERFACE ${OPENBLAS_LIBRARY})
  target_include_directories(openblas INTERFACE ${OPENBLAS_INCLUDE_DIR})
  library_part(anywarp_library_matrix STATIC matrix anywarp_library_common openblas)
  set_source_files_properties(matrix/tensor_cores.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math;-fopenmp-simd")
  library_part(anywarp_cublas SHARED cublas anywarp_library_matrix anywarp_library_common openblas)
  target_compile_definitions(anywarp_cublas PRIVATE __ANYWARP_NO_BLAS_OVERLOADS) # It takes its functions' types by name.
  library_part(anywarp_cublasLt SHARED cublasLt anywarp_library_matrix anywarp_library_common openblas)
else()
  message(WARNING "OpenBLAS is missing: programs cannot use cuBLAS or cuBLASLt.")
endif()
