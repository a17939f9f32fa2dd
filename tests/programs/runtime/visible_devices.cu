// The forms of CUDA_VISIBLE_DEVICES on a machine with one device, and what calls answer when it hides that.
// options: -lcuda -arch=sm_90
// engines: auto
#include "contexts.cuh"

#include <sys/mman.h>

static void with(const char* label, const std::string& value) {
  section(label, [&] {
    setenv("CUDA_VISIBLE_DEVICES", value.c_str(), 1);
    number = 7;
    TRY(cudaGetDeviceCount(&number), number);
  });
}

__global__ void idle() {}

static void without_a_device() {
  cudaDeviceProp properties;
  CUcontext context;
  setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
  TRY(cudaDriverGetVersion(&number), number >= 13000);
  TRY(cudaRuntimeGetVersion(&number), number);
  TRY(cudaGetDevice(&number));
  TRY(cudaGetLastError());
  TRY(cudaGetLastError());
  TRY(cudaSetDevice(0));
  TRY(cudaGetDeviceProperties(&properties, 0));
  TRY(cudaMalloc(&pointer, 4));
  TRY(cudaMallocHost(&pointer, 4));
  TRY(cudaFree(nullptr));
  TRY(cudaDeviceReset());
  idle<<<1, 1>>>();
  TRY(cudaGetLastError());
  TRY(cuInit(0));
  TRY(cuDeviceGetCount(&number));
  TRY(cuCtxGetCurrent(&context));
  unsetenv("CUDA_VISIBLE_DEVICES");
  TRY(cuInit(0));
  TRY(cudaGetDeviceCount(&number));
  TRY(cuDeviceGetCount(&number), number);
}

int main() {
  auto* shared = (char*)mmap(nullptr, 64, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  section("its UUID", [=] {
    CUuuid uuid;
    CHECK(cuInit(0));
    CHECK(cuDeviceGetUuid(&uuid, 0));
    for (int index = 0; index < 16; ++index) {
      const bool has_dash = index >= 4 && index <= 10 && index % 2 == 0;
      sprintf(shared + strlen(shared), has_dash ? "-%02x" : "%02x", uuid.bytes[index] & 255);
    }
  });
  for (const char* value :
       {"",   "0",  "1",  "-1",  "0,1", "1,0", "0,-1", "0,0", "0,1,0",      " 0",         "0 ",   "0, 0", "00",
        "+0", "-0", "0x", "0.5", "0,",  ",0",  "0,x",  "all", "NoDevFiles", "4294967296", "GPU-", "MIG-0"})
    with(value, value);
  const std::string uuid = shared;
  std::string capitals = uuid;
  for (char& each : capitals) each = toupper(each);
  with("whole", "GPU-" + uuid);
  with("a start", "GPU-" + uuid.substr(0, 3));
  with("a start with a dash", "GPU-" + uuid.substr(0, 9));
  with("capitals", "GPU-" + capitals);
  with("small prefix", "gpu-" + uuid);
  with("no prefix", "x" + uuid);
  with("too long", "GPU-" + uuid + "0");
  with("twice", "GPU-" + uuid + ",GPU-" + uuid);
  with("then its number", "GPU-" + uuid + ",0");
  with("after its number", "0,GPU-" + uuid);
  SECTION(without_a_device);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcuda
