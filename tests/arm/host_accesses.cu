// Each kind of Arm instruction touches a free part of a page that a kernel is writing, which is harmless, and then the
// kernel's part. The checker sees the second only if it closed the page again after the first.
#include <cstdio>
#include <cstring>

__global__ void fill(long* data) { data[threadIdx.x] = 1; }

// x0 is the address, x2 and x3 hold 5, and the instruction may change x4 and x5, which hold 7 as the memory does.
#define TRY(text)                                                                          \
  for (long* page = launch(); page; page = finish(page, text)) {                           \
    for (long* place : {page + 256, page})                                                 \
      asm volatile(                                                                        \
          ".arch armv8.3-a\n mov x0, %0\n mov x2, 5\n mov x3, 5\n mov x4, 7\n mov x5, 7\n" \
          "movi v0.2d, 0\n" text ::"r"(place)                                              \
          : "x0", "x2", "x3", "x4", "x5", "v0", "v1", "memory");                           \
  }

long* launch() {
  long* page = nullptr;
  cudaMallocManaged(&page, 4096);
  for (int index = 0; index < 512; ++index) page[index] = 7;
  fill<<<1, 32>>>(page);
  return page;
}

long* finish(long* page, const char* text) {
  cudaDeviceSynchronize();
  printf("%s leaves %ld\n", text, page[256]);
  cudaFree(page);
  return nullptr;
}

int main() {
  TRY("ldr x4, [x0]")                 // reads, leaves 7
  TRY("ldrsb x4, [x0], 1")            // reads, leaves 7
  TRY("ldrsw x4, [x0]")               // reads, leaves 7
  TRY("ldp x4, x5, [x0]")             // reads, leaves 7
  TRY("ldr q1, [x0]")                 // reads, leaves 7
  TRY("ld2 {v0.4s, v1.4s}, [x0]")     // reads, leaves 7
  TRY("ldar x4, [x0]")                // reads, leaves 7
  TRY("ldapr x4, [x0]")               // reads, leaves 7
  TRY("str x2, [x0], 8")              // writes, leaves 5
  TRY("strb w2, [x0]")                // writes, leaves 5
  TRY("stp x2, x3, [x0]")             // writes, leaves 5
  TRY("str q0, [x0]")                 // writes, leaves 0
  TRY("st1 {v0.4s}, [x0]")            // writes, leaves 0
  TRY("stlr x2, [x0]")                // writes, leaves 5
  TRY("ldaddal x2, x4, [x0]")         // writes, leaves 12
  TRY("swpal x2, x4, [x0]")           // writes, leaves 5
  TRY("casal x4, x2, [x0]")           // writes, leaves 5
  TRY("caspal x4, x5, x2, x3, [x0]")  // writes, leaves 5
}
