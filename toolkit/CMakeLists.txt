# Lays out the headers that users' programs include: ours in include/, and a patched CCCL in cccl/.
set(share ${PROJECT_BINARY_DIR}/share/anywarp)
file(MAKE_DIRECTORY ${share})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${share}/include SYMBOLIC)
install(DIRECTORY include DESTINATION share/anywarp)

if(NOT EXISTS "${ANYWARP_CCCL_DIR}/cub")
  message(WARNING "No CCCL in ANYWARP_CCCL_DIR (${ANYWARP_CCCL_DIR}): programs cannot use Thrust, CUB or libcu++. "
                  "./bootstrap fetches it.")
  return()
endif()

file(COPY ${ANYWARP_CCCL_DIR}/cub ${ANYWARP_CCCL_DIR}/cuda ${ANYWARP_CCCL_DIR}/nv ${ANYWARP_CCCL_DIR}/thrust
     DESTINATION ${share}/cccl)
install(DIRECTORY ${share}/cccl DESTINATION share/anywarp)

# Writes CCCL's `header` with each OLD replaced by the NEW after it. Every OLD must occur.
function(patch_cccl header)
  file(READ ${ANYWARP_CCCL_DIR}/${header} text)
  math(EXPR last "${ARGC} - 1")
  foreach(old RANGE 1 ${last} 2)
    math(EXPR new "${old} + 1")
    string(FIND "${text}" "${ARGV${old}}" position)
    if(position EQUAL -1)
      message(FATAL_ERROR "${ANYWARP_CCCL_DIR}/${header} lacks `${ARGV${old}}`: anywarp needs CCCL 3.3.")
    endif()
    string(REPLACE "${ARGV${old}}" "${ARGV${new}}" text "${text}")
  endforeach()
  file(WRITE ${share}/cccl/${header} "${text}")
endfunction()

# Programs see nvcc, but CCCL would take that as leave to use nvcc's own extensions.
foreach(header cuda/std/__cccl/compiler.h nv/target)
  patch_cccl(${header} "defined(__NVCC__)" "0" "defined(__CUDA__)" "defined(__ANYWARP_CUDA__)")
endforeach()
patch_cccl(cuda/__ptx/ptx_helper_functions.h "defined(__CUDA__)" "defined(__ANYWARP_CUDA__)")

# clang rejects host-only deduction guides.
patch_cccl(cuda/std/string_view "_CCCL_HOST basic_string_view(::std::" "basic_string_view(::std::")

# The driver's entry points come from our runtime, which the program is linked with, never from NVIDIA's library.
patch_cccl(cuda/__driver/driver_api.h
           "::dlopen(__driver_library_name, RTLD_NOW)" "::dlopen(nullptr, RTLD_NOW)"
           "::dlsym(__driver_library, __fn_name)" "reinterpret_cast<void*>(&::cuGetProcAddress_v2)")

# Host code takes the address of a buffer's element this way, which nvcc is told to overlook.
patch_cccl(cuda/__container/heterogeneous_iterator.h "_CCCL_DEVICE constexpr reference operator*"
           "_CCCL_HOST_DEVICE constexpr reference operator*")

# A misspelling in a branch that nvcc never looks at.
patch_cccl(cub/agent/agent_find.cuh "= syncthreads_or(" "= __syncthreads_or(")

# A transform's plainest kernel suits a CPU best: neighbouring lanes take neighbouring items, and it is quick to compile.
patch_cccl(cub/device/dispatch/tuning/tuning_transform.cuh "= requires_stable_address ||" "= true ||")
# Tutorials pass a deduced mdspan, whose indices are size_t, where one with int indices is wanted.
patch_cccl(cuda/std/__mdspan/extents.h "|| __mdspan_detail::__potentially_narrowing<index_type, _OtherIndexType>;" ";")
# In CUDA 13.0 these headers bring others along, and programs rely on it.
function(bring_along header)
  list(TRANSFORM ARGN REPLACE ".+" "#include <\\0>\n")
  string(CONCAT includes ${ARGN})
  patch_cccl(${header} "THRUST_NAMESPACE_BEGIN" "${includes}THRUST_NAMESPACE_BEGIN")
endfunction()
bring_along(thrust/iterator/zip_iterator.h thrust/pair.h thrust/tuple.h)
foreach(header thrust/device_vector.h thrust/host_vector.h thrust/sort.h)
  bring_along(${header} array limits thrust/advance.h thrust/distance.h thrust/iterator/discard_iterator.h
              thrust/iterator/reverse_iterator.h thrust/pair.h thrust/tuple.h)
endforeach()
# No profiler listens to the range around each algorithm, and its header takes time to compile.
patch_cccl(cuda/__nvtx/nvtx.h "#if __has_include(<nvtx3/nvToolsExt.h>) &&" "#if 0 &&")
# Our nvtx3.hpp includes this, and must also serve a project that brings another version of CCCL.
patch_cccl(cuda/__nvtx/nvtx3.h "<cuda/std/__host_stdlib/memory>" "<memory>")
