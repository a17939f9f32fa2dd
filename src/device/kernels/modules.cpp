#include "device/kernels/modules.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "device/health.hpp"
#include "device/memory/memory.hpp"
#include "device/streams/stream.hpp"
#include "ptx/error.hpp"

namespace anywarp::device {
namespace {

Failure as_failure(const ptx::Error& error) {
  using enum ptx::Error::Cause;
  const cudaError_t code = error.cause == unsupported        ? cudaErrorNotSupported
                           : error.cause == undefined_symbol ? cudaErrorSharedObjectSymbolNotFound
                                                             : cudaErrorInvalidPtx;
  return {code, error.what()};
}

bool needs_memory(const ptx::Variable& variable) {
  return !variable.is_extern && (variable.space == ptx::Space::global || variable.space == ptx::Space::constant);
}

bool is_in_device_memory(uint64_t address) {
  return address >= address_space().device.begin && address < address_space().device.end;
}

// A __managed__ variable is written where the host has it, since its pages may have no second view.
std::byte* bytes_of(const ptx::Variable& variable) {
  return is_in_device_memory(variable.address) ? address_space().bytes_at(variable.address)
                                               : reinterpret_cast<std::byte*>(variable.address);
}

// So that gdb can print the variables from host code too.
void tell_puppets(const puppets::Table& table, const ptx::Module& module) {
  for (puppets::Global& global : std::span(table.globals, table.global_count)) {
    const auto found = std::ranges::find(module.variables, global.symbol, &ptx::Variable::name);
    if (found != module.variables.end() && needs_memory(*found)) global.address = found->address;
  }
}

auto find_image(const void* stub) {
  return std::ranges::find_if(images(), [&](const Image& each) { return each.kernels.contains(stub); });
}

const Image& image_with(const void* stub) {
  if (const auto image = find_image(stub); image != images().end()) return *image;
  if (!stub) fail(cudaErrorInvalidDeviceFunction, "the kernel is a null pointer");
  fail(cudaErrorInvalidResourceHandle, "{} is not a __global__ function, or is another context's, or was unloaded",
       stub);
}

auto& shared_limits() {
  static auto& by_device_and_stub = *new std::map<std::pair<int, const void*>, uint32_t>;
  return by_device_and_stub;
}

}  // namespace

bool is_kernel(const void* stub) { return find_image(stub) != images().end(); }

void* Modules::bind(const void* stub) {
  if (const auto known = functions_.find(stub); known != functions_.end()) return known->second;
  image_with(stub);
  auto* function = reinterpret_cast<void*>(new_id() << 8);
  stubs_[function] = stub;
  return functions_[stub] = function;
}

std::shared_ptr<Kernel> Modules::kernel(const void* stub) {
  if (const auto known = kernels_.find(stub); known != kernels_.end()) return known->second;
  if (const auto bound = stubs_.find(stub); bound != stubs_.end()) {
    const std::shared_ptr<Kernel> found = kernel(bound->second);
    return kernels_[stub] = found;
  }
  const Image* image = &image_with(stub);
  const char* name = image->kernels.at(stub);
  try {
    try {
      ptx::Function* entry = program_.find_function(module_of(*image), name);
      if (!entry) fail(cudaErrorInvalidDeviceFunction, "the device code lacks it: does it depend on __CUDA_ARCH__?");
      const auto made = std::make_shared<Kernel>(program_.link(*entry), name);
      if (const auto limit = shared_limits().find({device_, stub}); limit != shared_limits().end())
        made->max_dynamic_shared_bytes = limit->second;
      return kernels_[stub] = made;
    } catch (const ptx::Error& error) {
      throw as_failure(error);
    }
  } catch (const Failure& failure) {
    refuse_kernel(ptx::readable_name(name), failure);
  }
}

// A kernel that only other kernels launch may be unknown to the host, and then stands for itself.
const void* Modules::stub_at(uint64_t address) {
  if (const auto known = stubs_by_address_.find(address); known != stubs_by_address_.end()) return known->second;
  for (const auto& [image, loaded] : loaded_) {
    if (!loaded.module) continue;
    const auto entry = std::ranges::find(loaded.module->functions, address, &ptx::Function::address);
    if (entry == loaded.module->functions.end() || !entry->is_kernel) continue;
    for (const auto& [stub, name] : image->kernels) {
      if (entry->name == name) return stubs_by_address_[address] = stub;
    }
    try {
      kernels_[&*entry] = std::make_shared<Kernel>(program_.link(*entry), entry->name.c_str());
    } catch (const ptx::Error& error) {
      refuse_kernel(ptx::readable_name(entry->name), as_failure(error));
    }
    return stubs_by_address_[address] = &*entry;
  }
  fail(cudaErrorInvalidDeviceFunction, "{:#x} is not the address of a kernel", address);
}

void Modules::share_limit(const void* stub, uint32_t bytes) const { shared_limits()[{device_, stub}] = bytes; }

const ptx::Variable& Modules::variable(const void* symbol) {
  if (const auto known = variables_.find(symbol); known != variables_.end()) return *known->second;
  for (const Image& image : images()) {
    const auto registered = image.variables.find(symbol);
    if (registered == image.variables.end()) continue;
    if (const auto* found = program_.find_variable(module_of(image), registered->second))
      return *(variables_[symbol] = found);
  }
  fail(cudaErrorInvalidSymbol,
       "the symbol is no __device__ or __constant__ variable: pass the variable itself, without & or quotes");
}

ptx::Module& Modules::module_of(const Image& image) {
  load_new_images();
  const Loaded& loaded = loaded_.at(&image);
  if (loaded.failure) throw Failure(*loaded.failure);
  return *loaded.module;
}

// All at once, since any may define what another uses.
void Modules::load_new_images() {
  if (loaded_.size() == images().size()) return;
  for (Image& image : images()) {
    const auto [entry, is_new] = loaded_.try_emplace(&image);
    if (!is_new) continue;
    Loaded& loaded = entry->second;
    if (image.context != 0 && image.context != context_) {
      loaded.failure = {cudaErrorInvalidResourceHandle, "the module belongs to another context"};
      continue;
    }
    try {
      loaded.module = &program_.add(image.ptx());
      loaded.module->link_group = image.link_group;
      place_variables(image, loaded);
      if (image.puppets) tell_puppets(*image.puppets, *loaded.module);
    } catch (const ptx::Error& error) {
      loaded.failure = as_failure(error);
    } catch (const Failure& failure) {
      loaded.failure = failure;
    }
  }
  set_initial_values();
}

void Modules::place_variables(Image& image, Loaded& loaded) {
  std::map<std::string_view, uint64_t> managed;
  for (const auto& [host, name] : image.variables) {
    if (image.is_managed(host)) managed[name] = reinterpret_cast<uint64_t>(host);
  }
  const bool sets_managed_values = !std::exchange(image.has_managed_values, true);
  for (ptx::Variable& variable : loaded.module->variables) {
    if (!needs_memory(variable)) continue;
    Allocation allocation{.bytes = std::max<uint64_t>(variable.size, 1),
                          .owner = Owner::module,
                          .device = device_,
                          .variable = variable.name};
    if (const auto host = managed.find(variable.name); host != managed.end()) {
      variable.address = allocation.address = host->second;
      if (!sets_managed_values) continue;
      allocation.kind = MemoryKind::managed;
      memory().adopt(allocation);
    } else {
      if (variable.is_managed) allocation.kind = MemoryKind::managed;
      if (variable.alignment > Arena::alignment) allocation.bytes += variable.alignment;
      allocation.context = context_;
      allocation.address = memory().allocate(allocation);
      variable.address = round_up(allocation.address, variable.alignment);
    }
    loaded.allocations.push_back(allocation.address);
    loaded.unset.push_back(&variable);
  }
}

// One that points into an image yet to come is set again then.
void Modules::set_initial_values() {
  for (auto& entry : loaded_) {
    Loaded& loaded = entry.second;
    std::erase_if(loaded.unset,
                  [&](const ptx::Variable* variable) { return set_initial_value(*loaded.module, *variable); });
  }
}

bool Modules::set_initial_value(ptx::Module& module, const ptx::Variable& variable) {
  std::byte* bytes = bytes_of(variable);
  std::ranges::copy(variable.initial, bytes);
  // A large block is fresh or was a spare one, so only a test shows whether it has to be cleared.
  std::byte *rest = bytes + variable.initial.size(), *end = bytes + variable.size;
  if (rest != end && (*rest != std::byte{0} || std::memcmp(rest, rest + 1, end - rest - 1) != 0))
    std::fill(rest, end, std::byte{0});

  bool is_complete = true;
  for (const ptx::Relocation& relocation : variable.relocations) {
    uint64_t target = 0;
    if (const ptx::Variable* other = program_.find_variable(module, relocation.symbol)) {
      target = other->address;
    } else if (const ptx::Function* function = program_.find_function(module, relocation.symbol)) {
      target = function->address;
    }
    is_complete &= target != 0;
    const uint64_t value = (target + relocation.addend) >> relocation.shift;
    std::memcpy(bytes + relocation.offset, &value, relocation.bytes);
  }
  return is_complete;
}

void Modules::unload(const Image& image) {
  for (const auto& [stub, name] : image.kernels) {
    if (const auto bound = functions_.extract(stub)) stubs_.erase(bound.mapped());
  }
  const auto entry = loaded_.find(&image);
  if (entry == loaded_.end()) return;
  if (ptx::Module* module = entry->second.module) {
    std::erase_if(kernels_, [&](const auto& known) {
      Kernel& kernel = *known.second;
      return kernel.is_unloaded |= std::ranges::count(kernel.code().functions, module, &ptx::Function::module) != 0;
    });
    variables_.clear();
    stubs_by_address_.clear();
    for (const uint64_t address : entry->second.allocations) memory().free(address);
    program_.remove(*module);
  }
  loaded_.erase(entry);
}

void Modules::unload_all() {
  for (const Image& image : images()) unload(image);
}

void Modules::reset() {
  for (auto& [image, loaded] : loaded_) {
    if (loaded.failure) continue;
    for (ptx::Variable& variable : loaded.module->variables) {
      // A __managed__ variable belongs to no one context.
      if (needs_memory(variable) && is_in_device_memory(variable.address)) loaded.unset.push_back(&variable);
    }
  }
  set_initial_values();
}

}  // namespace anywarp::device
