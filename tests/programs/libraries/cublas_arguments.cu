// Every cuBLAS and cuBLASXt routine, in each type and spelling, with each doubtful value of each argument.
// A probe changes some arguments of a plain call, and prints the status, "same" if nothing was written, or else a
// digest of all operands. SHOW_VALUES=1 lists the elements that changed, on standard error.
// options: -lcublas
// engines: auto
#include <cublasXt.h>
#include <cuda_bf16.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <string>
#include <utility>

#include "managed.cuh"

using Words = std::vector<std::string>;

Words split(const std::string& text, char separator = ' ') {
  Words words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) words.push_back(word);
  return words;
}

// A probe applies to the routines that have its first argument. "ld", "inc" and "enum" set all of their kind.
const Words probe_lines = {
    "plain=1,handle=null,mode=device,m=0,n=0,k=0,kl=0,ku=0,count=0,m=-1,n=-1,k=-1,kl=-1,ku=-1,count=-1,m=1,n=1,k=1,"
    "count=1",
    "lda=0,lda=1,lda=2,lda=3,lda=4,ldb=0,ldb=1,ldb=2,ldb=3,ldb=4,ldc=0,ldc=2,ldc=3,ldc=4,"
    "incx=0,incx=-2,incy=0,incy=-3,incx=-1 incy=-1,step=0,step=-8",
    "trans=1,trans=2,trans=3,trans=9,transb=1,transb=2,transb=3,transb=9,uplo=1,uplo=2,uplo=9,side=1,side=9,diag=1,"
    "diag=9,"
    "trans=1 lda=1,trans=1 lda=2,trans=1 lda=3,transb=1 ldb=2,transb=1 ldb=3,side=1 lda=3",
    "m=0 ld=0,n=0 ld=0,k=0 ld=0,count=0 ld=0,m=0 lda=0,n=0 lda=0,k=0 ldb=0,m=0 ldc=0,m=0 inc=0,n=0 inc=0,count=0 inc=0,"
    "m=0 enum=9,n=0 enum=9,count=0 enum=9,m=0 n=-1,n=0 m=-1,n=0 k=-1,count=0 n=-1",
    "m=0 arrays=null,n=0 arrays=null,count=0 arrays=null,n=0 mode=device,n=-1 mode=device,incx=0 "
    "mode=device,pivots=null",
    "alpha=0 inputs=nan,alpha=0 beta=1 inputs=nan,beta=0 outputs=nan,alpha=0 beta=0 inputs=nan outputs=nan,"
    "alpha=0 inputs=nan mode=device,alpha=0 beta=1 inputs=nan mode=device,beta=0 outputs=nan mode=device,"
    "alpha=0 beta=0 inputs=nan outputs=nan mode=device",
    "alpha=0,alpha=0 beta=1,alpha=0 beta=0 outputs=nan,alpha=0 mode=device,alpha=0 beta=1 mode=device,"
    "alpha=0 beta=0 outputs=nan mode=device,alpha=nan k=0 beta=1,alpha=nan k=0 mode=device,k=0 beta=1 mode=device",
    "beta=0 inputs=nan,alpha=nan,alpha=nan k=0,beta=1,"
    "k=0 beta=1,k=0 beta=0 outputs=nan,n=0 beta=0,m=0 trans=1,alpha=0 lda=0,beta=0 ldb=0,alpha=0 beta=1 ld=0"};
// NVIDIA's routines that start so do not test these arguments, and crash or compute nonsense. anywarp must refuse them.
const std::multimap<std::string, std::string> undefined_probes = {
    {"gemv", "incy=0"},        {"gemv", "trans=3"},      {"gemv", "trans=9"},
    {"gemv", "alpha=0 lda=0"}, {"gemv", "count=-1"},     {"gemv", "alpha=0 beta=1 ld=0"},
    {"gemvB", "handle=null"},  {"gemvS", "handle=null"}, {"Gemm", "count=-1"},
    {"getrs", "handle=null"},  {"Xt syrk", "k=0"}};
const Words xt_probe_lines = {
    "plain=1,m=0,n=0,k=0,lda=1,ldb=1,ldc=1,m=0 ld=0,k=0 ld=0",
    "trans=1,trans=2,trans=9,transb=2,uplo=1,uplo=9,side=1,diag=1,alpha=0 inputs=nan,beta=0 outputs=nan"};

constexpr auto r16 = CUDA_R_16F, b16 = CUDA_R_16BF, r32 = CUDA_R_32F, r64 = CUDA_R_64F, c32 = CUDA_C_32F,
               c64 = CUDA_C_64F;

struct Spelling {
  void (*function)();
  int (*call)(void (*function)(), const intptr_t* arguments);
};

template <class... Parameters, size_t... Positions>
int call_with(cublasStatus_t (*function)(Parameters...), const intptr_t* arguments, std::index_sequence<Positions...>) {
  return function((Parameters)arguments[Positions]...);
}

template <class... Parameters>
Spelling spelling(cublasStatus_t (*function)(Parameters...)) {
  return {reinterpret_cast<void (*)()>(function), [](void (*erased)(), const intptr_t* arguments) {
            return call_with(reinterpret_cast<cublasStatus_t (*)(Parameters...)>(erased), arguments,
                             std::index_sequence_for<Parameters...>{});
          }};
}

struct Variant {
  const char* name;
  cudaDataType in, factor, out;
  std::vector<Spelling> spellings;
};

// The real and imaginary parts of 128 elements.
struct alignas(256) Array {
  union {
    __half halves[128];
    __nv_bfloat16 brains[128];
    float floats[256];
    double doubles[256];
  };

  static int parts(cudaDataType type) { return type == c32 || type == c64 ? 2 : 1; }
  static int width(cudaDataType type) { return type == r16 || type == b16 ? 2 : type == r32 || type == c32 ? 4 : 8; }

  intptr_t address(cudaDataType type, int index) const {
    return reinterpret_cast<intptr_t>(this) + index * parts(type) * width(type);
  }
  double get(cudaDataType type, int i) const {
    return type == r16 ? (float)halves[i] : type == b16 ? (float)brains[i] : width(type) == 4 ? floats[i] : doubles[i];
  }
  void set(cudaDataType type, int i, float value) {
    if (type == r16) halves[i] = value;
    if (type == b16) brains[i] = value;
    if (width(type) == 4) floats[i] = value;
    if (width(type) == 8) doubles[i] = value;
  }
};

// a and b are read, and c and d written. The scalars are alpha, beta, the result, two more, and rotm's five.
struct Operands {
  Array arrays[4], scalars;
  intptr_t lists[4][2];
  int integers[12] = {-1, -1, -1, -1, -1, -1, 2, 3, 3, 1, 3, 3};  // The index, host_info, info and the pivots.
};

cublasHandle_t handle;
cublasXtHandle_t xt_handle;
Operands* on_device;
using Changes = std::map<std::string, std::string>;

void fill(Operands& operands, const Variant& variant, const Changes& changes) {
  const auto is = [&](const char* name, const char* value) { return changes.count(name) && changes.at(name) == value; };
  for (unsigned array = 0, random = 1; array < 4; ++array) {
    const cudaDataType type = array < 2 ? variant.in : variant.out;
    const bool has_nan = is(array < 2 ? "inputs" : "outputs", "nan");
    for (int i = 0; i < 128 * Array::parts(type); ++i) {
      random = random * 1664525 + 1013904223;
      operands.arrays[array].set(type, i, has_nan ? NAN : (random >> 31 ? 1.f : -1.f) * (1 + (random >> 20 & 3)));
    }
    for (int i = 0; i < 2; ++i) operands.lists[array][i] = on_device->arrays[array].address(type, 64 - 48 * i);
  }
  const float scalars[] = {2, 3, 7, 5, 4, -1, 2, -3, 1, 4};
  const int parts = Array::parts(variant.factor);
  for (int i = 0; i < 10; ++i) {
    const auto change = changes.find(i == 0 ? "alpha" : i == 1 ? "beta" : "");
    operands.scalars.set(variant.factor, i * parts,
                         change == changes.end() ? scalars[i] : atof(change->second.c_str()));
    if (parts == 2) operands.scalars.set(variant.factor, i * 2 + 1, change == changes.end() ? 1 : 0);
  }
}

// Arrays lie at `arrays`, and what the pointer mode governs at `scalars`.
std::map<std::string, intptr_t> plain_arguments(const Variant& variant, Operands* arrays, Operands* scalars,
                                                Operands* on_host) {
  const auto address = [](auto* pointer) { return reinterpret_cast<intptr_t>(pointer); };
  const bool is_half = Array::width(variant.in) == 2;
  std::map<std::string, intptr_t> arguments = {
      {"m", 4},
      {"n", 3},
      {"k", 2},
      {"kl", 1},
      {"ku", 2},
      {"count", 2},
      {"lda", 5},
      {"ldb", 6},
      {"ldc", 7},
      {"incx", 2},
      {"incy", 3},
      {"step", 48},
      {"out_step", 48},
      {"trans", 0},
      {"transb", 0},
      {"uplo", 0},
      {"side", 0},
      {"diag", 0},
      {"in_type", variant.in},
      {"factor_type", variant.factor},
      {"out_type", variant.out},
      {"execution", is_half ? r32 : variant.in},
      {"algorithm", CUBLAS_GEMM_DEFAULT},
      {"compute", Array::width(variant.in) == 8 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F},
      {"index", address(scalars->integers)},
      {"host_info", address(on_host->integers + 2)},
      {"info", address(arrays->integers + 4)},
      {"pivots", address(arrays->integers + 6)}};
  for (int i = 0; i < 4; ++i) {
    const std::string name(1, 'a' + i);
    arguments[name] = arrays->arrays[i].address(i < 2 ? variant.in : variant.out, 16);
    arguments[name + "s"] = address(arrays->lists[i]);
  }
  int position = 0;
  for (const char* name : {"alpha", "beta", "result", "first", "second", "param"})
    arguments[name] = scalars->scalars.address(variant.factor, position++);
  return arguments;
}

void change(std::map<std::string, intptr_t>& arguments, const std::string& name, const std::string& value) {
  static const std::map<std::string, Words> kinds = {{"ld", split("lda ldb ldc")},
                                                     {"inc", split("incx incy")},
                                                     {"enum", split("trans transb uplo side diag")},
                                                     {"inputs", split("a b as bs")},
                                                     {"outputs", split("c d cs ds")},
                                                     {"arrays", split("a b c d as bs cs ds pivots info")}};
  const bool is_contents = name == "alpha" || name == "beta" || value == "nan";
  if (is_contents) return;
  for (const std::string& each : kinds.count(name) ? kinds.at(name) : Words{name})
    arguments[each] = atoi(value.c_str());
}

// Lists the elements that changed, coarsely enough to hide rounding.
std::string differences(const Operands& before, const Operands& after, const Variant& variant) {
  std::string text;
  for (int array = 0; array < 5; ++array) {
    const cudaDataType type = array < 2 ? variant.in : array < 4 ? variant.out : variant.factor;
    const Array &old = array < 4 ? before.arrays[array] : before.scalars,
                &now = array < 4 ? after.arrays[array] : after.scalars;
    for (int i = 0; i < 128 * Array::parts(type) && memcmp(&old, &now, sizeof old) != 0; ++i) {
      const double value = std::floor(now.get(type, i) * 8 + 0.37) / 8;
      if (value == old.get(type, i) || (std::isnan(value) && std::isnan(old.get(type, i)))) continue;
      char word[40];
      snprintf(word, sizeof word, " %c%d=%.6g", "abcds"[array], i, std::isnan(value) ? NAN : value + 0.0);
      text += word;
    }
  }
  for (int i = 0; i < 12; ++i) {
    if (i != 1 && before.integers[i] != after.integers[i])
      text += " i" + std::to_string(i) + "=" + std::to_string(after.integers[i]);
  }
  return text;
}

struct Outcome {
  int status;
  std::string written;
};

Outcome call(const Variant& variant, const Spelling& spelled, const Words& parameters, const Changes& changes) {
  const bool is_xt = variant.name[0] == 'X', has_device_mode = changes.count("mode");
  static Operands before, on_host, after;
  before = {};
  fill(before, variant, changes);
  on_host = before;
  if (!is_xt) CHECK(cudaMemcpy(on_device, &before, sizeof before, cudaMemcpyHostToDevice));
  CHECK(cublasSetPointerMode(handle, has_device_mode ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST));
  auto named = plain_arguments(variant, is_xt ? &on_host : on_device, has_device_mode ? on_device : &on_host, &on_host);
  named["handle"] = is_xt ? reinterpret_cast<intptr_t>(xt_handle) : reinterpret_cast<intptr_t>(handle);
  for (const auto& [name, value] : changes) change(named, name, value);
  std::vector<intptr_t> arguments;
  for (const std::string& name : parameters) arguments.push_back(named.at(name));
  const int status = spelled.call(spelled.function, arguments.data());
  if (is_xt) return {status, differences(before, on_host, variant)};
  CHECK(cudaMemcpy(&after, on_device, sizeof after, cudaMemcpyDeviceToHost));
  return {status, differences(before, after, variant) + differences(before, on_host, variant)};
}

void test(const char* name, const char* parameter_list, const std::vector<Variant>& variants) {
  const Words parameters = split(std::string("handle ") + parameter_list);
  const auto has = [&](const std::string& word) { return std::count(parameters.begin(), parameters.end(), word) > 0; };
  for (const std::string& line : name[0] == 'X' ? xt_probe_lines : probe_lines) {
    std::string text;
    for (const std::string& probe : split(line, ',')) {
      Changes changes;
      for (const std::string& word : split(probe)) changes[split(word, '=')[0]] = split(word, '=')[1];
      const std::string first = split(probe, '=')[0];
      if (!has(first) && first != "plain" && first != "mode") continue;
      // With an increment of 0, the threads of a GPU would all write one element.
      if (!has("lda") && !has("uplo") && has("c") &&
          (probe == "incy=0" || (first == "incx" && probe[5] == '0' && has("d"))))
        continue;
      if (probe == "n=0 arrays=null" && has("pivots")) continue;
      if (probe == "n=1" && has("pivots") && has("trans")) continue;  // The pivots would lie outside the matrix.
      const auto names_it = [&](const auto& each) {
        return strstr(name, each.first.c_str()) == name && each.second == probe && strcmp(name, "Xt syrkx") != 0;
      };
      if (std::any_of(undefined_probes.begin(), undefined_probes.end(), names_it)) {
        const bool is_refused =
            IS_REFUSED(call(variants[0], variants[0].spellings[0], parameters, changes).status != 0);
        text += " [" + probe + (is_refused ? "] undefined" : "] accepted");
        continue;
      }
      if (!is_due(name + (" " + probe))) continue;
      std::string statuses, written;
      for (const Variant& variant : variants) {
        const Outcome outcome = call(variant, variant.spellings[0], parameters, changes);
        if (getenv("SHOW_VALUES"))
          fprintf(stderr, "%s %s: %d%s\n", variant.name, probe.c_str(), outcome.status, outcome.written.c_str());
        const std::string status = " " + std::to_string(outcome.status);
        if (statuses != status) statuses += status;
        written += outcome.written;
        for (size_t i = 1; first == "plain" && i < variant.spellings.size(); ++i) {
          if (call(variant, variant.spellings[i], parameters, changes).written != outcome.written)
            printf(" spelling %zu of %s differs", i, variant.name);
        }
      }
      char summary[8] = "";
      if (!written.empty())
        snprintf(summary, sizeof summary, " #%04x", digest(written.data(), written.size()) & 0xffff);
      text += " [" + probe + "]" + (statuses != " 0" ? statuses : written.empty() ? " same" : "") + summary;
    }
    if (!text.empty()) printf("%s:%s\n", name, text.c_str());
  }
}

// The function with int for each int64_t. Some of those have overloads.
template <class... Parameters>
auto narrowed(cublasStatus_t (*)(Parameters...))
    -> cublasStatus_t (*)(std::conditional_t<std::is_same_v<Parameters, int64_t>, int, Parameters>...);

#define ONE(name) spelling(cublas##name)
#define V2(name) ONE(name), ONE(name##_v2)
#define WIDE(name) ONE(name), ONE(name##_64)
#define ALL(name) V2(name), ONE(name##_64), ONE(name##_v2_64)
#define OVERLOADED(name) spelling(static_cast<decltype(narrowed(cublas##name##_64))>(cublas##name)), ONE(name##_64)
#define MIXED(spellings, name, in, factor, out) \
  Variant {                                     \
    #name, in, factor, out, { spellings(name) } \
  }
#define OF(spellings, name, type) MIXED(spellings, name, type, type, type)
#define REAL(spellings, name) OF(spellings, S##name, r32), OF(spellings, D##name, r64)
#define COMPLEX(spellings, name) OF(spellings, C##name, c32), OF(spellings, Z##name, c64)
#define FOUR(spellings, name) REAL(spellings, name), COMPLEX(spellings, name)
#define NAMED(s, d, c, z) OF(ALL, s, r32), OF(ALL, d, r64), OF(ALL, c, c32), OF(ALL, z, c64)
#define HALVES(name)                                                                                                   \
  MIXED(WIDE, HSH##name, r16, r32, r16), MIXED(WIDE, HSS##name, r16, r32, r32), MIXED(WIDE, TST##name, b16, r32, b16), \
      MIXED(WIDE, TSS##name, b16, r32, r32)
#define EX(name) MIXED(OVERLOADED, name, r16, r32, r16), OF(OVERLOADED, name, c64)
#define XT_COMPLEX(name) OF(ONE, XtC##name, c32), OF(ONE, XtZ##name, c64)
#define XT(name) OF(ONE, XtS##name, r32), OF(ONE, XtD##name, r64), XT_COMPLEX(name)
#define TEST(name, parameters, types, spellings) test(#name, parameters, {types(spellings, name)})

void test_vectors() {
  test("amax", "n a incx index", {NAMED(Isamax, Idamax, Icamax, Izamax)});
  test("amin", "n a incx index", {NAMED(Isamin, Idamin, Icamin, Izamin)});
  test("asum", "n a incx result", {NAMED(Sasum, Dasum, Scasum, Dzasum)});
  test("nrm2", "n a incx result", {NAMED(Snrm2, Dnrm2, Scnrm2, Dznrm2)});
  test("dot", "n a incx b incy result", {REAL(ALL, dot), COMPLEX(ALL, dotu), COMPLEX(ALL, dotc)});
  TEST(axpy, "n alpha a incx c incy", FOUR, ALL);
  TEST(copy, "n a incx c incy", FOUR, ALL);
  TEST(swap, "n d incx c incy", FOUR, ALL);
  test("scal", "n alpha c incx", {FOUR(ALL, scal), OF(ALL, Csscal, c32), OF(ALL, Zdscal, c64)});
  test("rot", "n d incx c incy alpha beta", {FOUR(ALL, rot), OF(ALL, Csrot, c32), OF(ALL, Zdrot, c64)});
  TEST(rotm, "n d incx c incy param", REAL, ALL);
  TEST(rotg, "first second result param", FOUR, V2);
  TEST(rotmg, "beta result first second param", REAL, V2);
  test("AxpyEx", "n alpha factor_type a in_type incx c out_type incy execution", {EX(AxpyEx)});
  test("ScalEx", "n alpha factor_type c out_type incx execution", {EX(ScalEx)});
  test("Nrm2Ex", "n a in_type incx result factor_type execution", {OF(WIDE, Nrm2Ex, r16), OF(WIDE, Nrm2Ex, r64)});
  test("DotEx", "n a in_type incx b in_type incy result factor_type execution",
       {OF(WIDE, DotEx, b16), OF(WIDE, DotcEx, c32)});
  test("RotEx", "n d out_type incx c out_type incy alpha beta factor_type execution",
       {OF(WIDE, RotEx, r16), OF(WIDE, RotEx, c64)});
}

void test_matrices_and_vectors() {
  TEST(gemv, "trans m n alpha a lda b incx beta c incy", FOUR, ALL);
  TEST(gbmv, "trans m n kl ku alpha a lda b incx beta c incy", FOUR, ALL);
  test("gemvBatched", "trans m n alpha as lda bs incx beta cs incy count",
       {FOUR(WIDE, gemvBatched), HALVES(gemvBatched)});
  test("gemvStridedBatched", "trans m n alpha a lda step b incx step beta c incy out_step count",
       {FOUR(WIDE, gemvStridedBatched), HALVES(gemvStridedBatched)});
  TEST(symv, "uplo n alpha a lda b incx beta c incy", FOUR, ALL);
  TEST(hemv, "uplo n alpha a lda b incx beta c incy", COMPLEX, ALL);
  test("hbmv", "uplo n k alpha a lda b incx beta c incy", {REAL(ALL, sbmv), COMPLEX(ALL, hbmv)});
  test("hpmv", "uplo n alpha a b incx beta c incy", {REAL(ALL, spmv), COMPLEX(ALL, hpmv)});
  TEST(trmv, "uplo trans diag n a lda c incx", FOUR, ALL);
  TEST(trsv, "uplo trans diag n a lda c incx", FOUR, ALL);
  TEST(tbmv, "uplo trans diag n k a lda c incx", FOUR, ALL);
  TEST(tbsv, "uplo trans diag n k a lda c incx", FOUR, ALL);
  TEST(tpmv, "uplo trans diag n a c incx", FOUR, ALL);
  TEST(tpsv, "uplo trans diag n a c incx", FOUR, ALL);
  test("ger", "m n alpha a incx b incy c lda", {REAL(ALL, ger), COMPLEX(ALL, geru), COMPLEX(ALL, gerc)});
  test("syr", "uplo n alpha a incx c lda", {FOUR(ALL, syr), COMPLEX(ALL, her)});
  test("syr2", "uplo n alpha a incx b incy c lda", {FOUR(ALL, syr2), COMPLEX(ALL, her2)});
  test("hpr", "uplo n alpha a incx c", {REAL(ALL, spr), COMPLEX(ALL, hpr)});
  test("hpr2", "uplo n alpha a incx b incy c", {REAL(ALL, spr2), COMPLEX(ALL, hpr2)});
}

const char *const gemm = "trans transb m n k alpha a lda b ldb beta c ldc",
                  *const symm = "side uplo m n alpha a lda b ldb beta c ldc",
                  *const syrk = "uplo trans n k alpha a lda beta c ldc",
                  *const syr2k = "uplo trans n k alpha a lda b ldb beta c ldc",
                  *const trmm = "side uplo trans diag m n alpha a lda b ldb c ldc",
                  *const trsm = "side uplo trans diag m n alpha a lda c ldb";

void test_matrices() {
  test("gemm", gemm, {FOUR(ALL, gemm), OF(WIDE, Hgemm, r16)});
  TEST(gemm3m, gemm, COMPLEX, WIDE);
  test("gemmBatched", "trans transb m n k alpha as lda bs ldb beta cs ldc count",
       {FOUR(WIDE, gemmBatched), OF(WIDE, HgemmBatched, r16), OF(WIDE, Cgemm3mBatched, c32)});
  test("gemmStridedBatched", "trans transb m n k alpha a lda step b ldb step beta c ldc out_step count",
       {FOUR(WIDE, gemmStridedBatched), OF(WIDE, HgemmStridedBatched, r16), OF(WIDE, Cgemm3mStridedBatched, c32)});
  test("gemmEx", "trans transb m n k alpha a in_type lda b in_type ldb beta c out_type ldc",
       {MIXED(WIDE, SgemmEx, b16, r32, r32), OF(WIDE, CgemmEx, c32), OF(WIDE, Cgemm3mEx, c32)});
  test("GemmEx", "trans transb m n k alpha a in_type lda b in_type ldb beta c out_type ldc compute algorithm",
       {EX(GemmEx)});
  test("GemmBatchedEx",
       "trans transb m n k alpha as in_type lda bs in_type ldb beta cs out_type ldc count compute algorithm",
       {EX(GemmBatchedEx)});
  test("GemmStridedBatchedEx",
       "trans transb m n k alpha a in_type lda step b in_type ldb step beta c out_type ldc out_step count compute "
       "algorithm",
       {EX(GemmStridedBatchedEx)});
  test("symm", symm, {FOUR(ALL, symm), COMPLEX(ALL, hemm)});
  TEST(syrk, syrk, FOUR, ALL);
  TEST(herk, syrk, COMPLEX, ALL);
  TEST(syr2k, syr2k, FOUR, ALL);
  TEST(her2k, syr2k, COMPLEX, ALL);
  TEST(syrkx, syr2k, FOUR, WIDE);
  TEST(herkx, syr2k, COMPLEX, WIDE);
  test("syrkEx", "uplo trans n k alpha a in_type lda beta c out_type ldc",
       {OF(WIDE, CsyrkEx, c32), OF(WIDE, Csyrk3mEx, c32), OF(WIDE, CherkEx, c32), OF(WIDE, Cherk3mEx, c32)});
  TEST(trmm, trmm, FOUR, ALL);
  TEST(trsm, trsm, FOUR, ALL);
  TEST(trsmBatched, "side uplo trans diag m n alpha as lda cs ldb count", FOUR, WIDE);
  TEST(geam, "trans transb m n alpha a lda beta b ldb c ldc", FOUR, WIDE);
  TEST(dgmm, "side m n a lda b incx c ldc", FOUR, WIDE);
  TEST(tpttr, "uplo n a c lda", FOUR, ONE);
  TEST(trttp, "uplo n a lda c", FOUR, ONE);
}

void test_factorisations() {
  TEST(getrfBatched, "n cs lda pivots info count", FOUR, ONE);
  TEST(getrsBatched, "trans n k as lda pivots cs ldb host_info count", FOUR, ONE);
  TEST(getriBatched, "n as lda pivots cs ldc info count", FOUR, ONE);
  TEST(matinvBatched, "n as lda cs ldc info count", FOUR, ONE);
  TEST(geqrfBatched, "m n cs lda ds host_info count", FOUR, ONE);
  TEST(gelsBatched, "trans m n k ds lda cs ldc host_info info count", FOUR, ONE);
}

void test_xt() {
  test("Xt gemm", gemm, {XT(gemm)});
  test("Xt symm", symm, {XT(symm), XT_COMPLEX(hemm)});
  test("Xt syrk", syrk, {XT(syrk), XT_COMPLEX(herk)});
  test("Xt syr2k", syr2k, {XT(syr2k), XT_COMPLEX(her2k)});
  test("Xt syrkx", syr2k, {XT(syrkx), XT_COMPLEX(herkx)});
  test("Xt trmm", trmm, {XT(trmm)});
  test("Xt trsm", trsm, {XT(trsm)});
}

int main() {
  for (void (*probes)() : {test_vectors, test_matrices_and_vectors, test_matrices, test_factorisations, test_xt}) {
    run_probes([=] {
      int device = 0;
      CHECK(cudaMalloc(&on_device, sizeof *on_device));
      CHECK(cublasCreate(&handle));
      CHECK(cublasXtCreate(&xt_handle));
      CHECK(cublasXtDeviceSelect(xt_handle, 1, &device));
      CHECK(cublasXtSetBlockDim(xt_handle, 64));
      probes();
    });
  }
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcublas
