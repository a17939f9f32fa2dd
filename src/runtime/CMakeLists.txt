file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(anywarp_runtime SHARED ${sources})
target_link_libraries(anywarp_runtime PRIVATE anywarp_device $<LINK_LIBRARY:WHOLE_ARCHIVE,anywarp_check> anywarp_profile anywarp_report)
set_target_properties(anywarp_runtime PROPERTIES SOVERSION 1 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# nodelete: its threads outlive a dlclose of the library that brought it in.
target_compile_options(anywarp_runtime PRIVATE -fno-strict-aliasing)  # The driver API passes its structs on as they are.
target_link_options(anywarp_runtime PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-z,nodelete LINKER:--no-undefined LINKER:-Bsymbolic-functions)

# NVIDIA's header turns these names into NAME_v2, so that is the symbol that bindings look for.
foreach(name DeviceTotalMem DeviceGetUuid DevicePrimaryCtxRelease DevicePrimaryCtxReset DevicePrimaryCtxSetFlags
             CtxDestroy CtxPushCurrent CtxPopCurrent ModuleGetGlobal LinkCreate LinkAddData LinkAddFile MemGetInfo
             MemAlloc MemAllocPitch MemFree MemGetAddressRange MemAllocHost MemHostGetDevicePointer MemHostRegister
             MemAdvise MemPrefetchAsync MemcpyHtoD MemcpyDtoH MemcpyDtoD MemcpyHtoDAsync MemcpyDtoHAsync
             MemcpyDtoDAsync MemcpyBatchAsync Memcpy2D Memcpy2DUnaligned Memcpy2DAsync Memcpy3D Memcpy3DAsync MemsetD8
             MemsetD16 MemsetD32 ArrayCreate Array3DCreate StreamDestroy EventDestroy EventElapsedTime
             GraphAddKernelNode GraphKernelNodeSetParams GraphExecKernelNodeSetParams)
  target_link_options(anywarp_runtime PRIVATE LINKER:--defsym=cu${name}_v2=cu${name})
endforeach()
