// Atomics on vectors and on 16-byte values, and reductions by bulk copies.
// options: -lcuda
#include "forms.cuh"

// Each lane has 16 bytes of its own, in rows of the output that no register is stored to.
Kernel begin() {
  Kernel kernel{32};
  kernel.load("old", 4), kernel.load("term", 4);
  kernel.body +=
      ".reg .b64 at; mul.wide.u32 at, thread, 12; add.u64 at, at, out; .reg .b32 seen<4>;\n"
      "st.global.v4.b32 [at], {old0, old1, old2, old3};\n";
  kernel.rows_out = 4;
  return kernel;
}

void show(const std::string& name, const Kernel& kernel, const Element& type) {
  Numbers numbers;
  Words input;
  for (const Mood mood : {Mood::near_one, Mood::tiny, Mood::with_zeros, Mood::special, Mood::zeros})
    numbers.add(input, type, 8, 32, mood);
  std::copy_n(&input[0], 4 * 32 - 8, &input[4 * 32]);  // So that some comparisons succeed.
  if (type.bits == 64) std::for_each(input.begin(), input.end(), [](uint32_t& word) { word &= 0x810fffff; });
  kernel.show(name, input, 1);
}

void show_vector(const std::string& operation, const Element& type, const std::string& pair, int width) {
  Kernel kernel = begin();
  const bool is_narrow = type.bits == 16 && pair.empty();
  const std::string form = ".global." + operation + ".v" + text(width) + "." + type.name + pair;
  std::string terms = registers("term", width), seen = registers("seen", width);
  if (is_narrow) {
    kernel.body += ".reg .b16 h<8>, s<8>;\n";
    for (int i = 0; i < width; i += 2)
      kernel.body += "mov.b32 {h" + text(i) + ", h" + text(i + 1) + "}, term" + text(i / 2) + ";\n";
    terms = registers("h", width), seen = registers("s", width);
  }
  kernel.body += "atom" + form + " " + seen + ", [at], " + terms + ";\nred" + form + " [at], " + terms + ";\n";
  for (int i = 0; is_narrow && i < width; i += 2)
    kernel.body += "mov.b32 seen" + text(i / 2) + ", {s" + text(i) + ", s" + text(i + 1) + "};\n";
  kernel.store("seen", is_narrow ? width / 2 : width);
  show("atom" + form, kernel, type);
}

void show_wide(const std::string& form, const std::string& operands) {
  Kernel kernel = begin();
  kernel.body +=
      ".reg .b64 w<4>; .reg .b128 wanted, other, got;\n"
      "mov.b64 w0, {term0, term1}; mov.b64 w1, {term2, term3}; mov.b128 wanted, {w0, w1}; mov.b128 other, {w1, w0};\n" +
      form + " got, [at], " + operands +
      ";\nmov.b128 {w2, w3}, got; mov.b64 {seen0, seen1}, w2; mov.b64 {seen2, seen3}, w3;\n";
  kernel.store("seen", 4);
  show(form, kernel, f32);
}

void show_bulk(const std::string& operation, const Element& type) {
  Kernel kernel = begin();
  kernel.body +=
      ".shared .align 16 .b8 terms[512]; mov.u32 low, terms; mad.lo.u32 low, thread, 16, low;\n"
      "st.shared.v4.b32 [low], {term0, term1, term2, term3}; fence.proxy.async;\n"
      "cp.reduce.async.bulk.global.shared::cta.bulk_group." +
      operation + " [at], [low], 16;\ncp.async.bulk.commit_group; cp.async.bulk.wait_group 0;\n";
  show("cp.reduce." + operation, kernel, type);
}

int main() {
  show_vector("add", f32, "", 2), show_vector("add", f32, "", 4);
  for (const Element& type : {f16, bf16}) {
    for (const std::string operation : {"add.noftz", "min.noftz", "max.noftz"}) {
      show_vector(operation, type, "", operation[1] == 'd' ? 8 : operation[1] == 'i' ? 4 : 2);
      show_vector(operation, type, "x2", operation[1] == 'i' ? 2 : 4);
    }
    for (const std::string operation : {"add.noftz.", "min.", "max."}) show_bulk(operation + type.name, type);
  }
  show_wide("atom.exch.b128", "wanted"), show_wide("atom.acq_rel.gpu.global.cas.b128", "wanted, other");
  show_bulk("add.f32", f32), show_bulk("add.f64", f64);
  for (const char* operation : {"add.u32", "add.s32", "add.u64", "min.s32", "min.u64", "max.u32", "max.s64", "inc.u32",
                                "dec.u32", "and.b32", "or.b64", "xor.b32"})
    show_bulk(operation, f32);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcuda
