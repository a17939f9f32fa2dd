// Changes an OpenGL buffer and a texture in kernels, in a context that needs no display.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <cuda_gl_interop.h>

__global__ void add_ten(int* values) { values[threadIdx.x] += 10; }

__global__ void invert(cudaSurfaceObject_t surface) {
  surf2Dwrite<unsigned char>(255 - surf2Dread<unsigned char>(surface, threadIdx.x, threadIdx.y), surface, threadIdx.x,
                             threadIdx.y);
}

void change_buffer() {
  int values[3] = {1, 2, 3}, *pointer, bound;
  GLuint buffer;
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
  glBufferData(GL_PIXEL_UNPACK_BUFFER, sizeof values, values, GL_DYNAMIC_DRAW);
  cudaGraphicsResource_t resource;
  size_t bytes;
  cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsMapFlagsNone);
  puts(cudaGetErrorName(cudaGraphicsResourceGetMappedPointer((void**)&pointer, &bytes, resource)));
  cudaGraphicsMapResources(1, &resource);
  cudaGraphicsResourceGetMappedPointer((void**)&pointer, &bytes, resource);
  add_ten<<<1, 3>>>(pointer);
  cudaGraphicsUnmapResources(1, &resource);
  cudaGraphicsUnregisterResource(resource);
  glGetBufferSubData(GL_PIXEL_UNPACK_BUFFER, 0, sizeof values, values);
  glGetIntegerv(GL_ARRAY_BUFFER_BINDING, &bound);
  printf("%zu bytes: %d %d %d, bound %d\n", bytes, values[0], values[1], values[2], bound);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

// Rows of three bytes are padded in OpenGL's default layout.
void change_texture() {
  unsigned char texels[2][4] = {{1, 2, 3}, {4, 5, 6}};
  GLuint texture;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, 3, 2, 0, GL_RED, GL_UNSIGNED_BYTE, texels);
  cudaGraphicsResource_t resource;
  cudaResourceDesc array = {cudaResourceTypeArray};
  cudaSurfaceObject_t surface;
  cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsSurfaceLoadStore);
  cudaGraphicsMapResources(1, &resource);
  cudaGraphicsSubResourceGetMappedArray(&array.res.array.array, resource, 0, 0);
  cudaCreateSurfaceObject(&surface, &array);
  invert<<<1, dim3(3, 2)>>>(surface);
  cudaDestroySurfaceObject(surface);
  cudaGraphicsUnmapResources(1, &resource);
  cudaGraphicsUnregisterResource(resource);
  glGetTexImage(GL_TEXTURE_2D, 0, GL_RED, GL_UNSIGNED_BYTE, texels);
  printf("texels %d %d\n", texels[0][0], texels[1][2]);
}

int main() {
  cudaGraphicsResource_t resource;
  puts(cudaGetErrorName(cudaGraphicsGLRegisterBuffer(&resource, 1, 0)));
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
  eglInitialize(display, nullptr, nullptr);
  eglBindAPI(EGL_OPENGL_API);
  eglMakeCurrent(display, nullptr, nullptr, eglCreateContext(display, nullptr, nullptr, nullptr));
  change_buffer();
  change_texture();
  printf("OpenGL's error: %d\n", glGetError());
}
