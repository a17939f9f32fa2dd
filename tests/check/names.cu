// Kernels of libraries, which overrun in the user's code.
#include <thrust/device_ptr.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

struct Particle {
  int cell;
};

namespace physics {
template <int weight>
struct Deposit {
  __device__ void operator()(const Particle& particle) const { cells[particle.cell + 8] = weight; }
  int* cells;
};
}  // namespace physics

// The form of Kokkos's kernels.
namespace Kokkos::Impl {
struct Cuda;
template <class Functor, class Space>
struct ParallelFor {
  Functor functor;
};
template <class Driver>
__global__ void cuda_parallel_launch_local_memory(Driver driver) {
  driver.functor(0);
}
}  // namespace Kokkos::Impl

template <class T>
void clear(T* cells, int) {
  const auto body = [=] __device__(int i) { cells[i + 9] = 0; };
  Kokkos::Impl::cuda_parallel_launch_local_memory<<<1, 1>>>(
      Kokkos::Impl::ParallelFor<decltype(body), Kokkos::Impl::Cuda>{body});
}

int main() {
  int* cells = nullptr;
  cudaMalloc(&cells, 8 * sizeof(int));
  cudaMemset(cells, 0, 8 * sizeof(int));
  thrust::for_each_n(thrust::counting_iterator<int>(0), 9, [=] __device__(int i) { cells[i] = 0; });
  thrust::for_each_n(thrust::device_pointer_cast(reinterpret_cast<Particle*>(cells)), 1, physics::Deposit<2>{cells});
  clear(cells, 0);
  cudaFree(cells);
}
