// Registering and mapping OpenGL's objects, in a context that needs no display.
// options: -lEGL -lGL
// engines: interpreted
// env: LIBGL_ALWAYS_SOFTWARE=1
// needs: /usr/include/EGL/egl.h
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <cuda_gl_interop.h>

#include "resources.cuh"

cudaGraphicsResource_t r, other;
cudaArray_t array;
void* pointer;
size_t size;
unsigned count;
int device;

void make_context() {
  if (eglGetCurrentContext()) return;
  EGLDeviceEXT first;
  EGLint found;
  reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"))(1, &first, &found);
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, first, nullptr);
  eglInitialize(display, nullptr, nullptr);
  eglBindAPI(EGL_OPENGL_API);
  VALUE(eglMakeCurrent(display, nullptr, nullptr, eglCreateContext(display, nullptr, nullptr, nullptr)));
}

GLuint new_buffer(size_t bytes) {
  GLuint buffer;
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  glBufferData(GL_ARRAY_BUFFER, bytes, std::vector<char>(bytes, 1).data(), GL_DYNAMIC_DRAW);
  return buffer;
}

GLuint new_texture(GLenum format, GLenum layout = GL_RED) {
  GLuint texture;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, format, 4, 2, 0, layout, GL_UNSIGNED_BYTE, std::vector<char>(64, 51).data());
  // OpenGL's drivers round 51 / 255 differently.
  if (format == GL_R32F || format == GL_RGB32F)
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 2, layout, GL_FLOAT, std::vector<float>(24, 0.2f).data());
  return texture;
}

void without_context() {
  TRY(cudaGraphicsGLRegisterBuffer(&r, 1, 0));
  TRY(cudaGraphicsGLRegisterImage(&r, 1, GL_TEXTURE_2D, 0));
  TRY(cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll));
  TRY(cudaGraphicsUnregisterResource(nullptr));
  TRY(cudaGraphicsResourceSetMapFlags(nullptr, 0));
  TRY(cudaGraphicsResourceGetMappedPointer(&pointer, &size, nullptr));
  TRY(cudaGraphicsSubResourceGetMappedArray(&array, nullptr, 0, 0));
  TRY(cudaGraphicsMapResources(0, &r));
  TRY(cudaGraphicsMapResources(1, nullptr));
  TRY(cudaGraphicsMapResources(1, &(r = nullptr)));
  TRY(cudaGraphicsUnmapResources(0, &r));
  TRY(cudaGraphicsUnmapResources(1, &r));
}

void buffers() {
  make_context();
  TRY(cudaGLSetGLDevice(0));
  TRY(cudaGLSetGLDevice(9));
  TRY(cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll)), VALUE(count), VALUE(device);
  TRY(cudaGLGetDevices(&count, &device, 1, cudaGLDeviceList(0)));
  TRY(cudaGraphicsGLRegisterBuffer(&r, 0, 0));
  TRY(cudaGraphicsGLRegisterBuffer(&r, 999, 0));
  TRY(cudaGraphicsGLRegisterBuffer(&r, new_buffer(0), 0));
  for (const unsigned flags : {1, 2, 3, 4, 8, 16}) {
    printf("flags %u: buffer %d", flags, cudaGraphicsGLRegisterBuffer(&r, new_buffer(8), flags));
    printf(", texture %d\n", cudaGraphicsGLRegisterImage(&r, new_texture(GL_R8), GL_TEXTURE_2D, flags));
  }
  CHECK(cudaGraphicsGLRegisterBuffer(&other, new_buffer(8), 0));
  CHECK(cudaGraphicsGLRegisterBuffer(&r, new_buffer(12), 0));
  cudaGraphicsResource_t both[] = {other, r};
  TRY(cudaGraphicsResourceSetMapFlags(r, 4));
  TRY(cudaGraphicsResourceSetMapFlags(r, 99));
  TRY(cudaGraphicsResourceSetMapFlags(r, 3));
  TRY(cudaGraphicsUnmapResources(1, &r));
  TRY(cudaGraphicsResourceGetMappedPointer(&pointer, &size, r));
  TRY(cudaGraphicsMapResources(-1, &r));
  TRY(cudaGraphicsMapResources(1, &r, new_stream(0)));
  TRY(cudaGraphicsMapResources(1, &r));
  TRY(cudaGraphicsMapResources(2, both));
  TRY(cudaGraphicsResourceGetMappedPointer(&pointer, &size, other));
  TRY(cudaGraphicsResourceSetMapFlags(r, 0));
  TRY(cudaGraphicsSubResourceGetMappedArray(&array, r, 0, 0));
  TRY(cudaGraphicsResourceGetMappedPointer(nullptr, &size, r));
  TRY(cudaGraphicsResourceGetMappedPointer(&pointer, nullptr, r));
  TRY(cudaGraphicsResourceGetMappedPointer(&pointer, &size, r)), VALUE(size);
  TRY(cudaFree(pointer));
  TRY(cudaMemset(pointer, 7, 4));
  TRY(cudaGraphicsUnmapResources(2, both));
  TRY(cudaGraphicsUnmapResources(1, &r));
  char bytes[16];
  glGetBufferSubData(GL_ARRAY_BUFFER, 0, 12, bytes), VALUE(bytes[3]), VALUE(bytes[4]);
  TRY(cudaGraphicsResourceSetMapFlags(r, cudaGraphicsMapFlagsReadOnly));
  TRY(cudaGraphicsMapResources(1, &r));
  TRY(cudaGraphicsUnregisterResource(r));
  cudaStream_t s = new_stream();
  CHECK(cudaStreamBeginCapture(s, cudaStreamCaptureModeRelaxed));
  TRY(cudaGraphicsMapResources(1, &other, s));
  TRY(cudaStreamEndCapture(s, at(cudaGraph_t{})));
}

void textures() {
  make_context();
  TRY(cudaGraphicsGLRegisterImage(&r, 999, GL_TEXTURE_2D, 0));
  TRY(cudaGraphicsGLRegisterImage(&r, new_texture(GL_R8), 0, 0));
  UNDEFINED(cudaGraphicsGLRegisterImage(&r, new_texture(GL_R8), GL_TEXTURE_3D, 0));
  TRY(cudaGraphicsGLRegisterImage(&r, new_texture(GL_R8), GL_TEXTURE_1D, 0));
  for (const auto [format, layout] : std::vector<std::pair<GLenum, GLenum>>{{GL_R8, GL_RED},
                                                                            {GL_RG16, GL_RG},
                                                                            {GL_RGBA8, GL_RGBA},
                                                                            {GL_RGBA16F, GL_RGBA},
                                                                            {GL_R32F, GL_RED},
                                                                            {GL_RGBA32UI, GL_RGBA_INTEGER},
                                                                            {GL_R16I, GL_RED_INTEGER},
                                                                            {GL_RGB32F, GL_RGB},
                                                                            {GL_RGB8, GL_RGB},
                                                                            {GL_RGB16F, GL_RGB},
                                                                            {GL_RGB32UI, GL_RGB_INTEGER},
                                                                            {GL_RGB10_A2, GL_RGBA},
                                                                            {GL_ALPHA8, GL_ALPHA},
                                                                            {GL_INTENSITY16, GL_RED},
                                                                            {GL_LUMINANCE8_ALPHA8, GL_LUMINANCE_ALPHA},
                                                                            {GL_LUMINANCE8, GL_LUMINANCE}}) {
    const cudaError_t status = cudaGraphicsGLRegisterImage(&r, new_texture(format, layout), GL_TEXTURE_2D, 0);
    printf("format %#x: %d\n", format, status);
    if (status) continue;
    cudaChannelFormatDesc channels;
    cudaExtent extent;
    unsigned flags;
    unsigned char first[16];
    CHECK(cudaGraphicsMapResources(1, &r));
    CHECK(cudaGraphicsSubResourceGetMappedArray(&array, r, 0, 0));
    CHECK(cudaArrayGetInfo(&channels, &extent, &flags, array));
    const size_t bytes = (channels.x + channels.y + channels.z + channels.w) / 8;
    CHECK(cudaMemcpy2DFromArray(first, 16, array, 0, 0, bytes, 1, down));
    printf("  %zu x %zu x %zu, kind %d, flags %u, bytes", extent.width, extent.height, extent.depth, channels.f, flags);
    for (size_t i = 0; i < bytes; ++i) printf(" %d", first[i]);
    puts("");
    CHECK(cudaGraphicsUnmapResources(1, &r));
  }
  CHECK(cudaGraphicsGLRegisterImage(&r, new_texture(GL_R8), GL_TEXTURE_2D, 0));
  TRY(cudaGraphicsSubResourceGetMappedArray(&array, r, 0, 0));
  CHECK(cudaGraphicsMapResources(1, &r));
  TRY(cudaGraphicsResourceGetMappedPointer(&pointer, &size, r));
  TRY(cudaGraphicsSubResourceGetMappedArray(&array, r, 1, 0));
  TRY(cudaGraphicsSubResourceGetMappedArray(&array, r, 0, 1));
  TRY(cudaGraphicsSubResourceGetMappedArray(&array, r, 0, 0));
  UNDEFINED(cudaFreeArray(array));
  for (const unsigned flags : {1, 2, 4, 8, 12}) {
    unsigned of_array;
    CHECK(cudaGraphicsGLRegisterImage(&r, new_texture(GL_R8), GL_TEXTURE_2D, flags));
    CHECK(cudaGraphicsMapResources(1, &r) || cudaGraphicsSubResourceGetMappedArray(&array, r, 0, 0));
    CHECK(cudaArrayGetInfo(nullptr, nullptr, &of_array, array));
    printf("flags %u: the array's are %u\n", flags, of_array);
  }
}

void choosing_twice() {
  make_context();
  TRY(cudaGLSetGLDevice(0));
  TRY(cudaGLSetGLDevice(0));
  TRY(cudaFree(nullptr));
  TRY(cudaGLSetGLDevice(0));
  TRY(cudaDeviceReset());
  TRY(cudaGLSetGLDevice(0));
}

void choosing_after_set_device() {
  make_context();
  TRY(cudaSetDevice(0));
  TRY(cudaGLSetGLDevice(0));
}

void choosing_after_queries() {
  make_context();
  TRY(cudaGetDeviceProperties(at(cudaDeviceProp{}), 0));
  TRY(cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll));
  TRY(cudaGLSetGLDevice(0));
}

int main() {
  SECTION(choosing_twice), SECTION(choosing_after_set_device), SECTION(choosing_after_queries);
  without_context();
  buffers();
  textures();
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lEGL -lGL
