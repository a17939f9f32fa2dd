# share/anywarp/cuda is laid out as build systems expect a CUDA toolkit, and made of links to anywarp's own files.
set(stand_in ${PROJECT_BINARY_DIR}/share/anywarp/cuda)
file(REMOVE_RECURSE ${stand_in})
file(MAKE_DIRECTORY ${stand_in}/bin ${stand_in}/include ${stand_in}/lib ${stand_in}/lib64 ${stand_in}/nvvm/libdevice)
file(CREATE_LINK ../../../../bin/anywarp ${stand_in}/bin/nvcc SYMBOLIC)

file(CREATE_LINK ../../../../lib/anywarp_smi ${stand_in}/bin/nvidia-smi SYMBOLIC)

# Makefiles ask this which architecture to build for.
file(WRITE ${stand_in}/bin/__nvcc_device_query "#!/bin/sh\nprintf 80\n")
file(CHMOD ${stand_in}/bin/__nvcc_device_query PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
     WORLD_READ WORLD_EXECUTE)

file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/toolkit/include ${PROJECT_SOURCE_DIR}/toolkit/include/*)
foreach(header ${headers})
  file(CREATE_LINK ../../include/${header} ${stand_in}/include/${header} SYMBOLIC)
endforeach()
foreach(library cub cuda nv thrust)
  file(CREATE_LINK ../../cccl/${library} ${stand_in}/include/${library} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../cccl ${stand_in}/include/cccl SYMBOLIC)

# What we lack is absent from the toolkit's own folders, so that builds take their other path. The host compiler cannot
# be kept from an installed toolkit, except by finding first what is in `unsupported`.
foreach(header cublas cublasXt cuda_awbarrier cuda_egl_interop cuda_gl_interop cuda_occupancy cuda_vdpau_interop cudaEGL
               cudaGL cudaTypedefs cudnn cufftXt cufftw cufile cupti cusolverDn cusolverMg cusolverRf cusolverSp cusparse
               cusparse_v2 nccl npp nppcore nppdefs nppi npps nvFatbin nvJitLink nvjpeg nvml nvrtc nvvm)
  if(NOT ${header}.h IN_LIST headers)
    file(WRITE ${stand_in}/unsupported/${header}.h
         "#error \"anywarp: NVIDIA's header ${header}.h is not supported on the CPU\"\n")
  endif()
endforeach()

# clang's objects need LLVM's OpenMP library, also when GCC links them. It serves GCC's code too.
file(REAL_PATH "${ANYWARP_CLANG}" clang)
cmake_path(SET openmp NORMALIZE ${clang}/../../lib/libomp.so)
if(EXISTS ${openmp})
  set(openmp_input "\"${openmp}\"")
  foreach(folder lib lib64)
    file(WRITE ${stand_in}/${folder}/libgomp.so "INPUT(${openmp_input} AS_NEEDED(-l:libgomp.so.1))\n")
  endforeach()
endif()

# The linker goes by a file's contents, so a shared library or a script can also answer for lib*_static.a.
function(stand_in_for name target)
  set(files lib${name}.so lib${name}_static.a)
  if(name MATCHES "cudadevrt|culibos")
    set(files lib${name}.a)
  endif()
  set(own ../../../../lib)
  if(NOT TARGET ${target})
    set(script "ASSERT(0, \"anywarp: NVIDIA's library ${name} is not supported on the CPU\");\n")
    foreach(file ${files})
      file(WRITE ${stand_in}/unsupported/${file} "${script}")
    endforeach()
    return()
  endif()
  foreach(folder ${stand_in}/lib ${stand_in}/lib64)
    foreach(file ${files})
      if(name STREQUAL cudart)
        # An MPI wrapper puts MPI last, so this lets a program that it links hand device pointers to MPI.
        file(WRITE ${folder}/${file}
             "INPUT(${own}/lib${target}.so AS_NEEDED(${own}/libanywarp_mpi.so ${openmp_input}))\n")
        file(CREATE_LINK ${own}/libanywarp_mpi.so.1 ${folder}/libanywarp_mpi.so.1 SYMBOLIC)
      else()
        file(CREATE_LINK ${own}/lib${target}.so ${folder}/${file} SYMBOLIC)
      endif()
    endforeach()
    # For programs whose run path is the toolkit's folder.
    file(CREATE_LINK ${own}/lib${target}.so.1 ${folder}/lib${target}.so.1 SYMBOLIC)
  endforeach()
endfunction()

foreach(name cuda cudart cudadevrt culibos nvToolsExt nvtx3interop)
  stand_in_for(${name} anywarp_runtime)
endforeach()
foreach(name cublas cublasLt cudla cudnn cufft cufftw cufile cufile_rdma cupti curand cusolver cusolver_lapack
             cusolver_metis cusparse nccl nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps
             nvfatbin nvidia-ml nvJitLink nvjpeg nvperf_host nvperf_target nvptxcompiler nvrtc nvrtc-builtins
             nvvm pcsamplingutil)
  stand_in_for(${name} anywarp_${name})
endforeach()

# For programs that load them while they run.
foreach(pair cuda.so.1=driver nvrtc.so.13=nvrtc nvidia-ml.so.1=nvidia-ml nccl.so.2=nccl)
  string(REPLACE = ";" pair ${pair})
  list(POP_FRONT pair name target)
  foreach(folder lib lib64)
    file(CREATE_LINK ../../../../lib/libanywarp_${target}.so.1 ${stand_in}/${folder}/lib${name} SYMBOLIC)
  endforeach()
endforeach()

# Projects look for this one in a folder of its own, and fail to configure without it.
file(COPY ${stand_in}/unsupported/libnvvm.so DESTINATION ${stand_in}/nvvm/lib64)
file(COPY ${stand_in}/unsupported/nvvm.h DESTINATION ${stand_in}/nvvm/include)

foreach(kind mk cmake)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/packaging/toolkit.${kind} ${stand_in}.${kind} SYMBOLIC)
  install(FILES packaging/toolkit.${kind} DESTINATION share/anywarp RENAME cuda.${kind})
endforeach()
install(DIRECTORY ${stand_in} DESTINATION share/anywarp USE_SOURCE_PERMISSIONS)
