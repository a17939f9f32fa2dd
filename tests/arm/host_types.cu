// The device's pass reads the host's headers too.
#include <arm_neon.h>

#include <cstdio>

// As glibc's <math.h> has had them since 2.38.
typedef __attribute__((__neon_vector_type__(4))) float four_floats;
extern "C" __attribute__((__aarch64_vector_pcs__)) four_floats neon_sine(four_floats);
extern "C" __SVFloat32_t sve_sine(__SVFloat32_t, __SVBool_t);

__managed__ int widened;
__global__ void widen(char letter) { widened = letter; }

int main() {
  const char letter = '\xc8';
  widen<<<1, 1>>>(letter);
  cudaDeviceSynchronize();
  const bool is_unsigned = cudaCreateChannelDesc<char>().f == cudaChannelFormatKindUnsigned;
  printf("char %d %d %s\n", letter, widened, is_unsigned ? "unsigned" : "signed");

  const float terms[] = {1, 2, 3, 4};
  printf("sum %g\n", vaddvq_f32(vld1q_f32(terms)));

  volatile double tenth = 0.1;
  printf("unfused %g\n", tenth * 10 - 1);
}
