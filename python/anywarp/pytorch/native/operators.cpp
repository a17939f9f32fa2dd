// Built-in operators run PyTorch's CPU kernels in place, on *mirrors*: CPU tensors over the bytes of device memory.
//
// An operator waits for its stream and runs on the calling thread. Under check, where streams have always caught up, it
// does not wait, and only says what it reads and writes, so that a missing wait between streams is still found. In a
// capture it is rehearsed on stand-ins, which tells the shapes of its results, and becomes a node of the graph.
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_strided.h>
#include <c10/core/CPUAllocator.h>

#include <set>

#include "plugin.hpp"

namespace anywarp {
namespace {

// What an operator's schema does not say. operators.py has the tables.
struct Rules {
  std::set<std::string> unread, may_be_on_host;  // Names of arguments.
  std::set<at::ScalarType> refused_types;        // Of the first tensor.
  std::string kernel_name;                       // For a refusal.
  bool waits = false, touches_no_data = false, is_whole = false;
};

auto& rules_by_name = *new std::unordered_map<std::string, Rules>;

template <class Change>
c10::IValue with_tensors(const c10::IValue& value, Change&& change) {
  if (value.isTensor()) return value.toTensor().defined() ? c10::IValue(change(value.toTensor())) : value;
  if (!value.isTensorList() && !value.isOptionalTensorList()) return value;
  c10::List<c10::IValue> list = value.toList().copy();
  for (size_t at = 0; at < list.size(); ++at) list.set(at, with_tensors(list.get(at), change));
  return list;
}

template <class Visit>
void for_tensors(const c10::IValue& value, Visit&& visit) {
  if (value.isTensor() && value.toTensor().defined()) visit(value.toTensor());
  if (!value.isTensorList() && !value.isOptionalTensorList()) return;
  for (const c10::IValue& element : value.toListRef()) for_tensors(element, visit);
}

Tensor same_view(const Tensor& tensor, c10::Storage storage, c10::DispatchKeySet keys) {
  Tensor made = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), keys, tensor.dtype());
  made.unsafeGetTensorImpl()->set_sizes_and_strides(tensor.sizes(), tensor.strides(), tensor.storage_offset());
  made._set_conj(tensor.is_conj());
  made._set_neg(tensor.is_neg());
  return made;
}

bool is_written(const c10::Argument& argument) { return argument.alias_info() && argument.alias_info()->isWrite(); }

// The bytes of a tensor, for check: runs of `width` bytes, repeated along `axes`.
class Footprint {
 public:
  Footprint(const Tensor& tensor, bool writes)
      : start_(static_cast<const char*>(tensor.const_data_ptr())), width_(tensor.element_size()), writes_(writes) {
    for (int64_t axis = 0; axis < tensor.dim(); ++axis) {
      if (tensor.size(axis) > 1 && tensor.stride(axis) != 0)
        axes_.push_back({tensor.stride(axis) * width_, tensor.size(axis)});
    }
    std::ranges::sort(axes_, std::greater(), &Axis::step);
    for (; !axes_.empty() && axes_.back().step == width_; axes_.pop_back()) width_ *= axes_.back().count;
  }

  void declare() const { declare(start_, 0); }

 private:
  struct Axis {
    int64_t step, count;
  };

  void declare(const char* start, size_t depth) const {
    const Axis axis = depth < axes_.size() ? axes_[depth] : Axis{width_, 1};
    if (depth + 1 >= axes_.size() && axis.step >= width_) {
      anywarp_stream_work_uses(start, width_, axis.count, axis.step, !writes_, writes_);
      return;
    }
    for (int64_t index = 0; index < axis.count; ++index) declare(start + index * axis.step, depth + 1);
  }

  const char* start_;
  int64_t width_;
  bool writes_;
  std::vector<Axis> axes_;
};

void run_on_host(const c10::OperatorHandle& op, Stack& stack) {
  const c10::impl::ExcludeDispatchKeyGuard below(c10::autograd_dispatch_keyset_with_ADInplaceOrView |
                                                 c10::autocast_dispatch_keyset);
  op.redispatchBoxed(host_keys, &stack);
}

class Call {
 public:
  Call(const c10::OperatorHandle& op, const Rules& rules, Stack arguments)
      : op_(op), schema_(op.schema()), rules_(rules), arguments_(std::move(arguments)) {}

  Stack run() {
    const c10::cuda::OptionalCUDAGuard guard(find_device());
    if (waits()) c10::cuda::stream_synchronize(current_stream());
    if (!rules_.touches_no_data && is_capturing()) return capture();
    Stack stack = mirror_arguments();
    if (!rules_.touches_no_data) take_turn();
    if (make_generator_) stack[generator_index_] = make_generator_();
    run_on_host(op_, stack);
    update_written();
    for (c10::IValue& result : stack) result = with_tensors(result, [&](const Tensor& each) { return adopt(each); });
    if (!rules_.touches_no_data && anywarp_is_observed()) take_turn();
    return stack;
  }

 private:
  struct StoragePair {
    c10::Storage device, host;
  };
  struct TensorPair {
    Tensor device, host;
    bool is_written;
  };

  // Refuses what a GPU refuses.
  std::optional<at::Device> find_device() const {
    std::optional<at::Device> found, stranger;
    for (size_t at = 0; at < arguments_.size(); ++at) {
      const c10::Argument& argument = schema_.arguments()[at];
      if (arguments_[at].isDevice() && arguments_[at].toDevice().has_index()) found = arguments_[at].toDevice();
      for_tensors(arguments_[at], [&](const Tensor& tensor) {
        TORCH_CHECK_NOT_IMPLEMENTED(found || !rules_.refused_types.contains(tensor.scalar_type()), '"',
                                    rules_.kernel_name, "\" not implemented for '", tensor.scalar_type(), "'");
        if (tensor.is_cuda() && !found) found = tensor.device();
        const bool is_scalar = tensor.dim() == 0 && !is_written(argument);
        if (tensor.is_cuda() ? tensor.device() != found
                             : !is_scalar && !rules_.may_be_on_host.contains(argument.name()))
          stranger = tensor.device();
      });
    }
    TORCH_CHECK(!found || !stranger, "Expected all tensors to be on the same device, but found at least two devices, ",
                *found, " and ", *stranger, "!");
    return found;
  }

  // Whether a GPU's operator makes the host wait.
  bool waits() const {
    bool has_mask = false;
    for (const c10::IValue& argument : arguments_) {
      if (argument.isOptionalTensorList())
        for_tensors(argument, [&](const Tensor& index) { has_mask |= index.scalar_type() == at::kBool; });
    }
    return rules_.waits || has_mask;
  }

  c10::Storage mirror(const c10::Storage& storage) {
    for (const StoragePair& pair : storages_) {
      if (pair.device.is_alias_of(storage)) return pair.host;
    }
    storages_.push_back({storage, c10::Storage({}, storage.nbytes(), {bytes_of(storage.data()), c10::kCPU},
                                               c10::GetCPUAllocator(), storage.resizable())});
    return storages_.back().host;
  }

  Tensor mirror(const Tensor& tensor, bool is_written) {
    for (TensorPair& pair : tensors_) {
      if (!pair.device.is_same(tensor)) continue;
      pair.is_written |= is_written;
      return pair.host;
    }
    tensors_.push_back({tensor, same_view(tensor, mirror(tensor.storage()), host_keys), is_written});
    return tensors_.back().host;
  }

  void note_use(const Tensor& tensor, bool writes) {
    if (anywarp_is_observed() && tensor.numel() != 0) uses_.emplace_back(tensor, writes);
  }

  bool is_generator(size_t at) const {
    const auto optional = schema_.arguments()[at].type()->cast<c10::OptionalType>();
    return optional && optional->getElementType()->kind() == c10::TypeKind::GeneratorType;
  }

  Stack mirror_arguments() {
    Stack stack = arguments_;
    for (size_t at = 0; at < stack.size(); ++at) {
      const c10::Argument& argument = schema_.arguments()[at];
      c10::IValue& value = stack[at];
      if (value.isDevice()) value = at::Device(at::kCPU);
      if (value.isStorage()) value = mirror(value.toStorage());
      if (is_generator(at)) {
        make_generator_ = draw(value.toOptional<at::Generator>());
        generator_index_ = at;
      }
      value = with_tensors(value, [&](const Tensor& tensor) {
        if (!tensor.is_cuda()) return tensor;
        if (!argument.is_out() && !rules_.unread.contains(argument.name())) note_use(tensor, false);
        return mirror(tensor, is_written(argument));
      });
    }
    return stack;
  }

  static void wait() { C10_CUDA_CHECK(cudaStreamSynchronize(current_stream())); }

  void take_turn() {
    if (!anywarp_is_observed()) return wait();
    const auto has_run = std::make_shared<std::atomic<bool>>(false);
    enqueue(schema_.name().c_str(), [has_run, uses = std::exchange(uses_, {})] {
      for (const Footprint& use : uses) use.declare();
      *has_run = true;
    });
    if (!*has_run) wait();
  }

  static c10::DataPtr upload(const c10::Storage& storage) {
    c10::DataPtr memory = device_allocator()->allocate(storage.nbytes());
    if (memory) std::memcpy(bytes_of(memory.get()), storage.data(), storage.nbytes());
    return memory;
  }

  // The device's storage for one of the host's, which the operator may have made or enlarged.
  c10::Storage adopt(const c10::Storage& storage, bool& is_new) {
    for (StoragePair& pair : storages_) {
      if (!pair.host.is_alias_of(storage)) continue;
      is_new = storage.nbytes() > pair.device.nbytes();
      if (is_new) {
        pair.device.set_data_ptr_noswap(upload(storage));
        pair.device.set_nbytes(storage.nbytes());
      }
      return pair.device;
    }
    is_new = true;
    storages_.push_back({c10::Storage({}, storage.nbytes(), upload(storage), device_allocator(), true), storage});
    return storages_.back().device;
  }

  Tensor adopt(const Tensor& result) {
    for (const TensorPair& pair : tensors_) {
      if (pair.host.is_same(result)) return pair.device;
    }
    TORCH_CHECK_NOT_IMPLEMENTED(result.layout() == at::kStrided && !result.is_quantized() && !result.is_nested(),
                                "anywarp: sparse, quantized and nested CUDA tensors are not supported on the CPU");
    bool is_new = false;
    const Tensor made = same_view(result, adopt(result.storage(), is_new), device_keys);
    if (is_new) name_after(made);
    note_use(made, true);
    return made;
  }

  void update_written() {
    for (const auto& [device, host, is_written] : tensors_) {
      if (!is_written) continue;
      c10::TensorImpl& tensor = *device.unsafeGetTensorImpl();
      bool is_new = false;
      c10::Storage storage = adopt(host.storage(), is_new);
      if (!storage.is_alias_of(device.storage())) tensor.set_storage_keep_dtype(std::move(storage));
      if (device.sizes() != host.sizes() || device.strides() != host.strides() ||
          device.storage_offset() != host.storage_offset())
        tensor.set_sizes_and_strides(host.sizes(), host.strides(), host.storage_offset());
      if (is_new) name_after(device);
      note_use(device, true);
    }
  }

  // Runs it on CPU tensors that hold `filling`, and resizes its `out` arguments as it did those. Gives its results,
  // with an argument in place of its stand-in.
  Stack rehearse(int filling) {
    std::vector<TensorPair> stand_ins;
    Stack stack = arguments_;
    for (size_t at = 0; at < stack.size(); ++at) {
      if (stack[at].isDevice()) stack[at] = at::Device(at::kCPU);
      if (is_generator(at)) stack[at] = at::detail::createCPUGenerator();
      stack[at] = with_tensors(stack[at], [&](const Tensor& tensor) {
        if (!tensor.is_cuda()) return tensor;
        const int64_t span =
            tensor.numel() == 0 ? 0 : at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), 1);
        const Tensor filled = at::empty({span}, tensor.dtype()).fill_(filling);
        stand_ins.push_back(
            {tensor, filled.as_strided(tensor.sizes(), tensor.strides()), is_written(schema_.arguments()[at])});
        return stand_ins.back().host;
      });
    }
    run_on_host(op_, stack);
    for (const auto& [device, host, is_written] : stand_ins) {
      if (is_written && device.sizes() != host.sizes()) device.resize_(host.sizes());
    }
    for (c10::IValue& result : stack) {
      result = with_tensors(result, [&](const Tensor& tensor) {
        const auto pair = std::ranges::find_if(stand_ins, [&](const auto& each) { return each.host.is_same(tensor); });
        return pair != stand_ins.end()
                   ? pair->device
                   : at::empty_strided(tensor.sizes(), tensor.strides(), tensor.options().device(at::kCUDA));
      });
    }
    return stack;
  }

  Stack capture() {
    Stack results;
    try {
      results = rehearse(0);  // A valid index.
    } catch (const c10::Error&) {
      results = rehearse(1);  // A valid divisor or weight.
    }
    for (c10::IValue& argument : arguments_)
      argument = with_tensors(argument, [](const Tensor& each) { return each.is_cuda() ? each : each.clone(); });
    const Stack stack = mirror_arguments();
    std::vector<Tensor> targets;
    for (const c10::IValue& result : results)
      for_tensors(result, [&](const Tensor& tensor) { targets.push_back(mirror(tensor, true)); });
    for (const TensorPair& pair : tensors_) {
      if (pair.is_written) note_use(pair.device, true);
    }
    enqueue(schema_.name().c_str(), [op = op_, stack, targets, uses = uses_, make_generator = make_generator_,
                                     generator_index = generator_index_] {
      const c10::InferenceMode as_no_tensor_here_has_a_history;
      for (const Footprint& use : uses) use.declare();
      Stack replayed = stack;
      if (make_generator) replayed[generator_index] = make_generator();
      run_on_host(op, replayed);
      auto target = targets.begin();
      for (const c10::IValue& result : replayed)
        for_tensors(result, [&](const Tensor& each) { target++->copy_(each); });
    });
    return results;
  }

  const c10::OperatorHandle& op_;
  const c10::FunctionSchema& schema_;
  const Rules& rules_;
  Stack arguments_;
  c10::SmallVector<StoragePair, 4> storages_;
  c10::SmallVector<TensorPair, 4> tensors_;
  std::vector<Footprint> uses_;  // Not yet declared.
  std::function<at::Generator()> make_generator_;
  size_t generator_index_ = 0;
};

// A view's kernel is the same for every device.
void make_view(const c10::OperatorHandle& op, Stack* stack) {
  op.callBoxedForDispatchKey(c10::DispatchKey::CPU, *stack);
}

bool gives_view(const c10::FunctionSchema& schema) {
  return !schema.is_mutable() && !schema.returns().empty() && schema.returns()[0].alias_info();
}

// Operators that compute something else than the CPU's have kernels in Python, which are there first.
void register_builtins(const std::vector<std::string>& left_out) {
  auto& dispatcher = c10::Dispatcher::singleton();
  auto& library = *new torch::Library(torch::Library::IMPL, "aten", c10::DispatchKey::CUDA, __FILE__, __LINE__);
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    const auto op = name.name.starts_with("aten::") ? dispatcher.findSchema(name) : std::nullopt;
    if (!op || op->hasKernelForDispatchKey(c10::DispatchKey::CUDA)) continue;
    if (std::ranges::count(left_out, name.name) + std::ranges::count(left_out, c10::toString(name)) != 0) continue;
    const auto rules = rules_by_name.find(name.name);
    const bool is_whole = rules != rules_by_name.end() && rules->second.is_whole;
    if (!is_whole && !op->hasKernelForDispatchKey(c10::DispatchKey::CPU)) continue;
    library.impl(c10::toString(name).c_str(), gives_view(op->schema())
                                                  ? torch::CppFunction::makeFromBoxedFunction<make_view>()
                                                  : torch::CppFunction::makeFromBoxedFunction<run_builtin>());
  }
}

}  // namespace

void run_builtin(const c10::OperatorHandle& op, Stack* stack) {
  static const Rules& none = *new Rules;
  const auto rules = rules_by_name.find(op.schema().name());
  Call call(op, rules == rules_by_name.end() ? none : rules->second,
            torch::jit::pop(*stack, op.schema().arguments().size()));
  for (c10::IValue& result : call.run()) stack->push_back(std::move(result));
}

}  // namespace anywarp

TORCH_LIBRARY_FRAGMENT(anywarp, library) {
  library.def(
      "set_rules(str name, str[] unread, str[] may_be_on_host, ScalarType[] refused_types, str kernel_name, "
      "bool waits, bool touches_no_data, bool is_whole) -> ()",
      [](const std::string& name, const std::vector<std::string>& unread, const std::vector<std::string>& on_host,
         const std::vector<at::ScalarType>& refused, const std::string& kernel_name, bool waits, bool touches_no_data,
         bool is_whole) {
        anywarp::rules_by_name["aten::" + name] = {{unread.begin(), unread.end()},
                                                   {on_host.begin(), on_host.end()},
                                                   {refused.begin(), refused.end()},
                                                   kernel_name,
                                                   waits,
                                                   touches_no_data,
                                                   is_whole};
      });
  library.def("register_builtins(str[] left_out) -> ()", anywarp::register_builtins);
}
