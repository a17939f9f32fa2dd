// The kinds of finding. Suppressions and stored reports name them, so none is ever renamed.
#pragma once

namespace anywarp::report {

struct Kind {
  const char* name;
  const char* meaning;
};

constexpr Kind kinds[] = {
    {"out-of-bounds", "An access outside its array or allocation"},
    {"use-after-free", "A use of memory that was freed"},
    {"misaligned", "An access whose address is no multiple of its size"},
    {"uninitialized", "A read, or a copy to the host, of memory that nothing wrote"},
    {"race", "Two threads use the same bytes in no fixed order, and one writes"},
    {"barrier-divergence", "Threads of a block do not reach the same __syncthreads()"},
    {"warp-mask", "The mask of a shuffle, vote or __syncwarp does not fit the lanes that take part"},
    {"deadlock", "Threads wait for something that cannot happen"},
    {"assertion", "An assert in a kernel fails"},
    {"trap", "A kernel calls __trap(), or does something else that makes a GPU trap"},
    {"host-access", "Host code follows a device pointer"},
    {"stream-race", "Two streams, or a stream and the host, use the same bytes in no fixed order"},
    {"bad-copy", "A copy or fill with a wrong size, pointer or direction"},
    {"bad-free", "A second free, or a free of the wrong pointer or by the wrong function"},
    {"leak", "Memory that is never freed"},
    {"ignored-error", "A failed allocation whose result is used, or a failed launch that nothing asks about"},
    {"too-many-registers", "A block that needs more registers than a GPU has"},
    {"printf-format", "A conversion that a GPU's printf does not know"},
};

}  // namespace anywarp::report
