/* Lets kernels read and write OpenGL's buffers and textures. Mapping copies them to the device, and unmapping back. */
#ifndef __CUDA_GL_INTEROP_H__
#define __CUDA_GL_INTEROP_H__

#if __has_include(<GL/gl.h>)
#include <GL/gl.h>
#endif

#include "cuda_runtime_api.h"

enum cudaGLDeviceList { cudaGLDeviceListAll = 1, cudaGLDeviceListCurrentFrame, cudaGLDeviceListNextFrame };

__ANYWARP_API_BEGIN
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t* resource, unsigned buffer, unsigned flags);
cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource_t* resource, unsigned image, unsigned target,
                                        unsigned flags);
cudaError_t cudaGLGetDevices(unsigned* pCudaDeviceCount, int* pCudaDevices, unsigned cudaDeviceCount,
                             enum cudaGLDeviceList deviceList);
cudaError_t cudaGLSetGLDevice(int device);
__ANYWARP_API_END

#endif
