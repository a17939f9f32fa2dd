// A device's generator is a seed and an offset, as on a GPU, and extensions draw from it with Philox. A built-in
// operator gets a CPU generator that is seeded from both.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/core/PhiloxRNGEngine.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>

#include "plugin.hpp"

namespace at {

CUDAGeneratorImpl::CUDAGeneratorImpl(DeviceIndex device)
    : CUDAGeneratorImpl(device, c10::make_intrusive<CUDAGeneratorState>()) {}

CUDAGeneratorImpl::CUDAGeneratorImpl(DeviceIndex device, c10::intrusive_ptr<CUDAGeneratorState> state)
    : GeneratorImpl({kCUDA, device}, anywarp::device_keys), state_(std::move(state)) {}

CUDAGeneratorImpl* CUDAGeneratorImpl::clone_impl() const {
  return new CUDAGeneratorImpl(device().index(), c10::make_intrusive<CUDAGeneratorState>(current_seed(), get_offset()));
}

std::shared_ptr<CUDAGeneratorImpl> CUDAGeneratorImpl::clone() const {
  return std::shared_ptr<CUDAGeneratorImpl>(clone_impl());
}

c10::DeviceType CUDAGeneratorImpl::device_type() { return kCUDA; }
uint64_t CUDAGeneratorImpl::current_seed() const { return state_->seed_; }
uint64_t CUDAGeneratorImpl::get_offset() const { return state_->philox_offset_per_thread_; }
uint64_t CUDAGeneratorImpl::philox_offset_per_thread() const { return get_offset(); }
void CUDAGeneratorImpl::set_philox_offset_per_thread(uint64_t offset) { set_offset(offset); }

void CUDAGeneratorImpl::set_current_seed(uint64_t seed) {
  state_->seed_ = seed;
  set_offset(0);
}

void CUDAGeneratorImpl::set_offset(uint64_t offset) {
  TORCH_CHECK(offset % 4 == 0, "offset must be a multiple of 4");
  state_->philox_offset_per_thread_ = offset;
}

uint64_t CUDAGeneratorImpl::seed() {
  set_current_seed(c10::detail::getNonDeterministicRandom(true));
  return current_seed();
}

c10::intrusive_ptr<c10::TensorImpl> CUDAGeneratorImpl::get_state() const {
  const uint64_t words[] = {current_seed(), get_offset()};
  const TensorBase state = detail::empty_cpu({sizeof words}, kByte);
  std::memcpy(state.data_ptr(), words, sizeof words);
  return state.getIntrusivePtr();
}

void CUDAGeneratorImpl::set_state(const c10::TensorImpl& state) {
  detail::check_rng_state(state);
  uint64_t words[2] = {};
  TORCH_CHECK(state.numel() == sizeof words || state.numel() == sizeof words[0], "RNG state is wrong size");
  std::memcpy(words, state.data(), state.numel());
  set_current_seed(words[0]);
  set_offset(words[1]);
}

void CUDAGeneratorImpl::graphsafe_set_state(const c10::intrusive_ptr<GeneratorImpl>& other) {
  const auto* source = dynamic_cast<const CUDAGeneratorImpl*>(other.get());
  TORCH_CHECK(source, "Expected a CUDA Generator");
  state_ = source->state_;
}

c10::intrusive_ptr<c10::GeneratorImpl> CUDAGeneratorImpl::graphsafe_get_state() const {
  return c10::make_intrusive<CUDAGeneratorImpl>(device().index(), state_);
}

std::pair<uint64_t, uint64_t> CUDAGeneratorImpl::philox_engine_inputs(uint64_t increment) {
  const uint64_t offset = get_offset();
  set_offset(offset + (increment + 3) / 4 * 4);
  return {current_seed(), offset};
}

PhiloxCudaState CUDAGeneratorImpl::philox_cuda_state(uint64_t increment) {
  if (!anywarp::is_capturing()) {
    const auto [seed, offset] = philox_engine_inputs(increment);
    return {seed, offset};
  }
  anywarp::CapturedGenerator& captured = anywarp::captured_generator(state_->seed_, state_->philox_offset_per_thread_,
                                                                     std::make_shared<decltype(state_)>(state_));
  int64_t* const words = captured.at_replay.data_ptr<int64_t>();
  return {words, words + 1, std::exchange(captured.advance, captured.advance + (increment + 3) / 4 * 4)};
}

void CUDAGeneratorImpl::philox_state(uint64_t increment, Tensor& seed, Tensor& offset, Tensor& offset_in_graph) {
  const PhiloxCudaState state = philox_cuda_state(increment);
  const auto on_host = [](uint64_t value) {
    const Tensor made(detail::empty_cpu({1}, kLong));
    return made.fill_(static_cast<int64_t>(value));
  };
  offset_in_graph = on_host(state.offset_intragraph_);
  if (!state.captured_) {
    seed = on_host(state.seed_.val);
    offset = on_host(state.offset_.val);
    return;
  }
  const Tensor& words = anywarp::captured_generator(state_->seed_, state_->philox_offset_per_thread_, {}).at_replay;
  seed = words.narrow(0, 0, 1);
  offset = words.narrow(0, 1, 1);
}

Generator cuda::detail::createCUDAGenerator(DeviceIndex device) {
  return make_generator<CUDAGeneratorImpl>(device < 0 ? c10::cuda::current_device() : device);
}

const Generator& cuda::detail::getDefaultCUDAGenerator(DeviceIndex device) {
  static const auto& all = *[] {
    auto* made = new std::vector<Generator>;
    for (DeviceIndex index = 0; index < c10::cuda::device_count(); ++index)
      made->emplace_back(createCUDAGenerator(index)).seed();
    return made;
  }();
  return all.at(device < 0 ? c10::cuda::current_device() : device);
}

}  // namespace at

std::function<at::Generator()> anywarp::draw(const std::optional<at::Generator>& generator) {
  auto* const source =
      at::get_generator_or_default<at::CUDAGeneratorImpl>(generator, at::cuda::detail::getDefaultCUDAGenerator());
  const at::PhiloxCudaState state = is_capturing() ? source->philox_cuda_state(4) : [&] {
    const std::lock_guard lock(source->mutex_);
    const auto [seed, offset] = source->philox_engine_inputs(4);
    return at::PhiloxCudaState(seed, offset);
  }();
  return [state] {
    const auto word = [&](const auto& part) {
      return state.captured_ ? *static_cast<uint64_t*>(bytes_of(part.ptr)) : part.val;
    };
    at::Philox4_32 philox(word(state.seed_), 0, (word(state.offset_) + state.offset_intragraph_) / 4);
    // A seed would give the twister only 32 bits, and a long run would meet the same numbers again.
    at::mt19937 twister;
    at::mt19937_data_pod words = twister.data();
    for (size_t at = 0; at < 4; ++at) words.state_[at + 1] = philox();
    for (size_t at = 5; at < words.state_.size(); ++at)
      words.state_[at] = (words.state_[at - 1] ^ words.state_[at - 1] >> 30) * 1812433253 + words.state_[at - 4] + at;
    twister.set_data(words);
    at::Generator made = at::detail::createCPUGenerator();
    made.get<at::CPUGeneratorImpl>()->set_engine(twister);
    return made;
  };
}

TORCH_LIBRARY_FRAGMENT(anywarp, library) {
  library.def("default_generator(int device) -> Generator?",
              [](int64_t device) { return at::cuda::detail::getDefaultCUDAGenerator(device); });
}
