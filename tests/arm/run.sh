#!/usr/bin/env bash
# Cross-builds anywarp for AArch64 on an x86-64 Debian, and tests it under qemu-user: see docs/arm.md.
#
#   tests/arm/run.sh [PYTEST OPTIONS AND TESTS]
set -euo pipefail
cd "$(dirname "$0")/../.."

deps=$PWD/build/deps
arm=$PWD/build/arm
root=$arm/root
# shellcheck source=packaging/dependencies.sh
source packaging/dependencies.sh

cross_needs=(
  "has_program aarch64-linux-gnu-g++ | g++-aarch64-linux-gnu |"
  "has_program qemu-aarch64          | qemu-user             |"
  "python_with_pytest                | python3-pytest        |"
)

# Those of ./bootstrap, less the tools that this machine lends.
arm_packages() {
  printf '%s\n' "${command_needs[@]}" "${cpu_needs[@]}" | cut -d '|' -f 2 | tr -d ' ' |
    grep -v -x -E 'g\+\+|cmake|ninja-build|python3-pip'
}

arm_apt() {
  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$arm/apt" \
    -o Dir::State::lists="$arm/apt/lists" -o Dir::State::status="$arm/apt/status" "$@"
}

unpack_packages() {
  local packages file
  packages=$(arm_packages)
  [[ -f $root/installed && $(<"$root/installed") == "$packages" ]] && return
  say "unpacking Debian's packages for arm64 into $root"
  rm -rf "$root" "$arm/apt"
  mkdir -p "$root" "$arm"/apt/{lists,archives}/partial
  touch "$arm/apt/status"
  arm_apt update
  # shellcheck disable=SC2086  # It is a list.
  arm_apt install -y --download-only --no-install-recommends $packages
  for file in "$arm"/apt/archives/*.deb; do dpkg-deb -x "$file" "$root"; done
  rm -rf "$arm/apt"
  find "$root" -type l -lname '/*' | while read -r file; do ln -sfn "$root$(readlink "$file")" "$file"; done
  # What the packages' scripts would do.
  ln -sf "$root"/usr/lib/aarch64-linux-gnu/openblas-pthread/*.so* "$root/usr/lib/aarch64-linux-gnu"
  ln -sf "$root"/usr/include/aarch64-linux-gnu/openblas-pthread/* "$root/usr/include/aarch64-linux-gnu"
  echo "$packages" >"$root/installed"
}

# Since Linux 6.7 a user namespace has a table of executable formats to itself, so the machine's stays as it is.
register_emulator() {
  local table=$arm/formats
  mkdir -p "$table"
  mount -t binfmt_misc none "$table" || fail "starting Arm programs in a namespace needs Linux 6.7"
  printf '%s' ":aarch64:M::\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00:" \
    "\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff:$(command -v qemu-aarch64):" |
    dd of="$table/register" iflag=fullblock status=none
  export QEMU_LD_PREFIX=$root
}

cross_build() {
  local folder=$root/usr/lib/llvm-$llvm
  [[ -f $arm/native/build.ninja ]] ||
    cmake -G Ninja -S . -B "$arm/native" --log-level=WARNING --toolchain "$PWD/tests/arm/toolchain.cmake" \
      -DANYWARP_TESTS=OFF -DANYWARP_WERROR=ON -DANYWARP_CPU=ON -DANYWARP_CLANG="$folder/bin/clang" \
      -DLLVM_DIR="$folder/lib/cmake/llvm" -DANYWARP_CCCL_DIR="$cccl" -DANYWARP_SOBOL_DIR="$deps/sobol"
  cmake --build "$arm/native"
}

# clang is slow under emulation. So most tests get this machine's command and front end, with all else of Arm's.
mix_builds() {
  rm -rf "${arm:?}"/mixed/{bin,lib}
  mkdir -p "$arm"/mixed/{bin,lib}
  cp -p build/bin/anywarp "$arm/mixed/bin"
  ln -s "$arm"/native/lib/* "$arm/mixed/lib"
  ln -sf "$PWD/build/lib/libanywarp_frontend.so" "$arm/mixed/lib"
  ln -sfn "$arm/native/share" "$arm/mixed/share"
  export ANYWARP_BUILD_DIR=$arm/mixed
  export NVCC_APPEND_FLAGS="-Xcompiler --target=aarch64-linux-gnu,--sysroot=$root"
}

if [[ ${1-} != --inside ]]; then
  ./bootstrap
  provide apt "${cross_needs[@]}" || fail "install $(missing 1 "${cross_needs[@]}")"
  unpack_packages
  exec unshare --user --map-root-user --mount "$PWD/tests/arm/run.sh" --inside "$@"
fi
shift
register_emulator
cross_build
mix_builds
if (($# == 0)); then
  set -- -k 'not avx' tests/arm/particulars.py tests/instructions tests/programs/test_programs.py tests/differential \
    tests/check/test_cases.py
fi
PYTHONPATH=tests "$(python_with_pytest)" -m pytest -p arm.emulation "$@"
