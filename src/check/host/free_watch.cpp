// Exporting our own `free` would cost every run, and would not work where the runtime is loaded late, as into Python.
// So the first watch redirects the slots through which each loaded object calls those functions.
#include "check/host/free_watch.hpp"

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>

#include <mutex>
#include <set>

#include "check/host/closed_pages.hpp"

namespace anywarp::check::host {
namespace {

struct Watches {
  std::mutex mutex;  // Nothing is freed while it is held.
  std::set<std::pair<uint64_t, const FreeWatch*>> addresses;
  std::atomic<bool> has_any{false};
  void (*listener)(engine::AddressRange) = nullptr;
};

Watches& watches() {
  static auto& instance = *new Watches;
  return instance;
}

bool take_watch_in(engine::AddressRange block) {
  Watches& all = watches();
  decltype(all.addresses)::node_type taken;
  const std::lock_guard lock(all.mutex);
  const auto first = all.addresses.lower_bound({block.begin, nullptr});
  if (first == all.addresses.end() || first->first >= block.end) return false;
  taken = all.addresses.extract(first);
  all.has_any = !all.addresses.empty();
  return true;
}

void announce(const void* start, size_t bytes) {
  const engine::AddressRange block{reinterpret_cast<uint64_t>(start), reinterpret_cast<uint64_t>(start) + bytes};
  bool is_watched = false;
  while (take_watch_in(block)) is_watched = true;
  if (is_watched) watches().listener(block);
}

// This library's own slots are left as they are, so these reach whichever allocator the program has.
void watched_free(void* block) {
  if (block && watches().has_any) announce(block, malloc_usable_size(block));
  free(block);
}

void* watched_realloc(void* block, size_t bytes) {
  if (block && watches().has_any && bytes > malloc_usable_size(block)) announce(block, malloc_usable_size(block));
  return realloc(block, bytes);
}

int watched_munmap(void* start, size_t bytes) {
  if (watches().has_any) announce(start, bytes);
  return munmap(start, bytes);
}

void* replacement_for(std::string_view name) {
  if (name == "free") return reinterpret_cast<void*>(watched_free);
  if (name == "realloc") return reinterpret_cast<void*>(watched_realloc);
  return name == "munmap" ? reinterpret_cast<void*>(watched_munmap) : nullptr;
}

class LoadedObject {
 public:
  explicit LoadedObject(const dl_phdr_info& info) : base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {}

  bool holds(const void* address) const {
    return std::ranges::any_of(segments_, [&](const ElfW(Phdr) & segment) {
      return segment.p_type == PT_LOAD &&
             reinterpret_cast<uint64_t>(address) - base_ - segment.p_vaddr < segment.p_memsz;
    });
  }

  void redirect() const {
    const auto* symbols = table<ElfW(Sym)>(DT_SYMTAB);
    const char* names = table<char>(DT_STRTAB);
    for (const auto& [start, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
      for (const ElfW(Rela) & entry : std::span(table<ElfW(Rela)>(start), value_of(size) / sizeof(ElfW(Rela)))) {
        const ElfW(Sym) & symbol = symbols[ELF64_R_SYM(entry.r_info)];
        // One with a value is defined here, or has a stub here that stands for it everywhere.
        if (symbol.st_name == 0 || symbol.st_value != 0) continue;
        const char* name = names + symbol.st_name;
        void* const replacement = replacement_for(name);
        auto* slot = reinterpret_cast<void**>(base_ + entry.r_offset);
        if (replacement && (*slot == dlsym(RTLD_DEFAULT, name) || holds(*slot))) write(slot, replacement);
      }
    }
  }

 private:
  engine::AddressRange segment_of(uint32_t type) const {
    const auto segment = std::ranges::find(segments_, type, &ElfW(Phdr)::p_type);
    if (segment == segments_.end()) return {};
    return {base_ + segment->p_vaddr, base_ + segment->p_vaddr + segment->p_memsz};
  }

  uint64_t value_of(int64_t tag) const {
    for (const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(segment_of(PT_DYNAMIC).begin);
         entry && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
  }

  // The loader has added the base to most.
  template <class Entry>
  const Entry* table(int64_t tag) const {
    const uint64_t address = value_of(tag);
    return reinterpret_cast<const Entry*>(address < base_ ? base_ + address : address);
  }

  void write(void** slot, void* value) const {
    const auto address = reinterpret_cast<uint64_t>(slot);
    const engine::AddressRange sealed = segment_of(PT_GNU_RELRO);
    const bool is_sealed = address >= sealed.begin && address < pages_within(sealed).end;
    const engine::AddressRange page = pages_around({address, address + 1});
    auto* start = reinterpret_cast<void*>(page.begin);
    if (mprotect(start, page.end - page.begin, PROT_READ | PROT_WRITE) != 0) return;
    std::atomic_ref(*slot).store(value);
    if (is_sealed) mprotect(start, page.end - page.begin, PROT_READ);
  }

  uint64_t base_;
  std::span<const ElfW(Phdr)> segments_;
};

// An allocator that leaves the size of its blocks to the C library would be given wrong ones.
bool can_tell_sizes() {
  Dl_info of_free{}, of_size{};
  return dladdr(dlsym(RTLD_DEFAULT, "free"), &of_free) && dladdr(dlsym(RTLD_DEFAULT, "malloc_usable_size"), &of_size) &&
         of_free.dli_fbase == of_size.dli_fbase;
}

void redirect_new_objects() {
  static const bool is_possible =
      can_tell_sizes() && pthread_atfork(nullptr, nullptr, [] { watches().has_any = false; }) == 0;
  static uint64_t known_loads = 0;
  // The loader's list is locked meanwhile, and dlsym takes another of its locks.
  std::vector<dl_phdr_info> objects;
  const auto list = [](dl_phdr_info* object, size_t, void* found) {
    if (object->dlpi_adds == known_loads) return 1;
    static_cast<std::vector<dl_phdr_info>*>(found)->push_back(*object);
    return 0;
  };
  if (is_possible) dl_iterate_phdr(list, &objects);
  for (const dl_phdr_info& info : objects) {
    known_loads = info.dlpi_adds;
    if (const LoadedObject object(info); !object.holds(&known_loads)) object.redirect();
  }
}

}  // namespace

void listen_to_frees(void (*listener)(engine::AddressRange)) { watches().listener = listener; }

FreeWatch::FreeWatch(uint64_t address) : address_(address) {
  redirect_new_objects();
  const std::lock_guard lock(watches().mutex);
  watches().addresses.emplace(address, this);
  watches().has_any = true;
}

FreeWatch::~FreeWatch() {
  Watches& all = watches();
  decltype(all.addresses)::node_type taken;
  const std::lock_guard lock(all.mutex);
  taken = all.addresses.extract({address_, this});
  all.has_any = !all.addresses.empty();
}

}  // namespace anywarp::check::host
