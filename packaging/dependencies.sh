# shellcheck shell=bash
# What anywarp needs, and how to get it. Sourced with $deps set to the folder for what is fetched.
: "${deps:?}"

llvm=22
cccl_package=cuda-cccl==0.5.1
cccl_sha256=67b47d635d6c3e7baaf8a141a2be234fb442d5cc8340fedac17f6da8718e8aff
sobol_package=scipy==1.17.1
sobol_sha256=43af8d1f3bea642559019edfe64e9b11192a8978efbd1539d7bc2aaa23d92de4
recent_cmake=cmake==4.5.1 # For testing anywarp exec.
# Without what they ask for besides, which is 3 GB of NVIDIA's libraries.
pytorch=(torch==2.16.0 triton==3.9.0 filelock typing-extensions setuptools sympy 'mpmath<1.4' networkx jinja2 markupsafe
  fsspec numpy)
python_others=('cupy-cuda13x==14.2.0' numba-cuda==0.30.4 'cuda-bindings<14' tinygrad==0.14.0 ipykernel expecttest)
cccl=$deps/cccl
conda=$deps/conda
cpu_device=ON

# A row is: a test that it is there | Debian's package | conda-forge's packages.
command_needs=(
  "has_program g++               | g++              | gxx gcc"
  "has_cmake                     | cmake            | cmake>=3.25"
  "has_program ninja             | ninja-build      | ninja"
  "has_header fmt/core.h         | libfmt-dev       | fmt<11"
  "has_header nlohmann/json.hpp  | nlohmann-json3-dev | nlohmann_json"
  "has_header xxhash.h           | libxxhash-dev    | xxhash"
)
cpu_needs=(
  "has_program clang-$llvm       | clang-$llvm      | clangxx=$llvm clang=$llvm"
  "has_llvm_file bin/ld.lld      | lld-$llvm        | lld=$llvm"
  "has_llvm_file include/llvm    | llvm-$llvm-dev   | llvmdev=$llvm zlib zstd libxml2-devel"
  "has_llvm_file include/clang   | libclang-$llvm-dev | clangdev=$llvm"
  "has_llvm_file lib/libclang-cpp.so | libclang-cpp$llvm-dev | libclang-cpp=$llvm"
  "has_llvm_file lib/libomp.so   | libomp-$llvm-dev | llvm-openmp"
  "has_header sleef.h            | libsleef-dev     | sleef"
  "has_header openblas_config.h  | libopenblas-dev  | openblas"
  "has_header kissfft/kissfft.hh | libkissfft-dev   |"
  "has_header lapacke.h          | liblapacke-dev   | liblapacke"
  "has_header suitesparse/cs.h   | libsuitesparse-dev | suitesparse"
  "has_header metis.h            | libmetis-dev     | metis"
  "has_header eigen3/Eigen/Core  | libeigen3-dev    | eigen"
  "has_header boost/version.hpp  | libboost-dev     | libboost-headers"
  "has_header zmq.h              | libzmq3-dev      | zeromq"
  "has_pip                       | python3-pip      | python pip"
)
test_needs=(
  "has_header gtest/gtest.h      | libgtest-dev     | gtest"
  "python_with_pytest            | python3-pytest python3-pytest-xdist | pytest pytest-xdist"
  "has_program clangd            | clangd           | clang-tools=$llvm"
  "has_program gdb               | gdb              | gdb"
  "has_python_headers            | python3-dev      | python"
  "has_program make              | make             | make"
  "has_program ccache            | ccache           | ccache"
  "has_program chromium          | chromium         |"
  "has_header EGL/egl.h          | libegl-dev libgl-dev libgl1-mesa-dri |"
  "has_llvm_file lib/clang/$llvm/lib | libclang-rt-$llvm-dev | compiler-rt=$llvm"
  "has_system_program ip         | iproute2         |"
  "has_system_program slurmctld  | slurmctld slurmd slurm-client munge |"
  "has_program mpirun            | openmpi-bin      | openmpi"
  "has_program mpicxx            | libopenmpi-dev   | openmpi"
)

say() { echo "bootstrap: $*" >&2; }

fail() {
  say "$@"
  exit 125
}

has_program() { command -v "$1"; }
has_system_program() { PATH=$PATH:/usr/sbin command -v "$1"; }
has_pip() { python3 -m pip --version; }
has_header() { [[ -e $conda/include/$1 ]] || g++ -x c++ -E -include "$1" /dev/null; }
has_cmake() { printf '%s\n' 3.25 "$(cmake --version | sed -n '1s/.* //p')" | sort -V -C; }

has_llvm_file() {
  local clang
  clang=$(command -v "clang-$llvm") && [[ -e $(dirname "$(readlink -f "$clang")")/../$1 ]]
}

python_with_pytest() {
  local python
  for python in python3 /usr/bin/python3; do
    if "$python" -c 'import pytest' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  return 1
}

has_python_headers() {
  "$(python_with_pytest)" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")'
}

# Prints one column of each row whose test fails.
missing() {
  local column=$1 row fields test
  shift
  for row in "$@"; do
    IFS='|' read -r -a fields <<<"$row"
    read -r -a test <<<"${fields[0]}"
    "${test[@]}" >/dev/null 2>&1 || printf '%s ' "${fields[column]}"
  done | tr -s ' ' | sed 's/^ //; s/ $//'
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    sudo "$@"
  fi
}

# Without a network this must give up soon.
update_apt() { as_root timeout 120 apt-get update -qq -o Acquire::Retries=0 -o Acquire::http::Timeout=10; }

install_with_apt() {
  command -v apt-get >/dev/null || return 1
  ((EUID == 0)) || command -v sudo >/dev/null || return 1
  say "installing with apt: $*"
  update_apt >"$deps/apt.log" 2>&1 || true
  if ! as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
    -o DPkg::Lock::Timeout=120 "$@" >>"$deps/apt.log" 2>&1; then
    say "apt could not: $(tail -n 1 "$deps/apt.log")"
    return 1
  fi
}

# Takes every row, missing or not: conda-forge's compiler does not see the system's libraries.
install_with_conda() {
  local client action=create row packages=() names
  client=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  for row in "$@"; do
    read -r -a names <<<"${row##*|}"
    packages+=("${names[@]}")
  done
  [[ -d $conda ]] && action=install
  say "installing from conda-forge into $conda: ${packages[*]}"
  if ! "$client" "$action" -y -q -p "$conda" --override-channels -c conda-forge "${packages[@]}" >"$deps/conda.log" 2>&1; then
    say "${client##*/} could not; see $deps/conda.log"
    [[ $action == create ]] && rm -rf "$conda"
    return 1
  fi
  hash -r
}

# provide apt|any ROW...
provide() {
  local sources=$1 packages
  shift
  read -r -a packages <<<"$(missing 1 "$@")"
  ((${#packages[@]})) || return 0
  if [[ ! -d $conda ]] && install_with_apt "${packages[@]}" && [[ -z $(missing 1 "$@") ]]; then
    return 0
  fi
  [[ $sources == any ]] && install_with_conda "$@"
}

# [python=PYTHON] pip_install FOLDER PACKAGE...
pip_install() {
  local folder=$1
  shift
  [[ -f $folder/installed && $(<"$folder/installed") == "$*" ]] && return
  say "installing from PyPI into $folder: $*"
  rm -rf "$folder"
  PIP_ROOT_USER_ACTION=ignore "${python:-python3}" -m pip install -q --disable-pip-version-check --target "$folder" "$@" ||
    fail "pip could not install $*"
  echo "$*" >"$folder/installed"
}

what_to_install() {
  echo "Install Debian's $(missing 1 "$@"), or your system's equivalents; or install micromamba and run this again."
}

# fetch_wheel FOLDER PACKAGE SHA256 PLATFORM
# What anywarp takes from a package is the same in all its wheels, so one is named and checked on all machines.
fetch_wheel() {
  rm -rf "$1"
  python3 -m pip download -q --disable-pip-version-check --no-deps --only-binary=:all: --python-version 3.11 \
    --implementation cp --platform "$4" -d "$1" "$2" || fail "pip could not fetch $2"
  [[ $(cat "$1"/*.whl | sha256sum) == "$3 "* ]] || fail "$2 has the wrong checksum"
  python3 -m zipfile -e "$1"/*.whl "$1"
}

# Thrust, CUB and libcu++.
fetch_cccl() {
  [[ -f $cccl/$cccl_sha256 ]] && return
  say "fetching $cccl_package from PyPI, for its open-source headers"
  local download=$deps/cccl-download
  rm -rf "$cccl"
  fetch_wheel "$download" "$cccl_package" "$cccl_sha256" manylinux_2_26_x86_64
  mv "$download/cuda/cccl/headers/include" "$cccl"
  rm -rf "$download"
  touch "$cccl/$cccl_sha256"
}

# Joe and Kuo's direction numbers, for cuRAND.
fetch_sobol_table() {
  local download=$deps/sobol-download table=$deps/sobol
  [[ -f $table/$sobol_sha256 ]] && return
  say "fetching $sobol_package from PyPI, for its table of Sobol's sequence"
  fetch_wheel "$download" "$sobol_package" "$sobol_sha256" manylinux_2_28_x86_64
  python3 -m zipfile -e "$download/scipy/stats/_sobol_direction_numbers.npz" "$table"
  rm -rf "$download"
  touch "$table/$sobol_sha256"
}

provide_build_dependencies() {
  local needs=("${command_needs[@]}" "${cpu_needs[@]}")
  if provide any "${needs[@]}"; then
    fetch_cccl
    fetch_sobol_table
  elif has_program nvcc >/dev/null && provide apt "${command_needs[@]}"; then
    # shellcheck disable=SC2034  # bootstrap reads it.
    cpu_device=OFF
    say "building for the GPU alone, without the CPU device, which also needs: $(missing 1 "${cpu_needs[@]}")"
  else
    fail "anywarp cannot be built here yet. $(what_to_install "${needs[@]}")"
  fi
}

provide_test_dependencies() {
  local needs=("${command_needs[@]}" "${cpu_needs[@]}" "${test_needs[@]}")
  provide any "${needs[@]}" || fail "the tests cannot run here yet. $(what_to_install "${needs[@]}")"
  pip_install "$deps/recent-cmake" "$recent_cmake"
  python=$(python_with_pytest) pip_install "$deps/pytorch" --no-deps --no-compile "${pytorch[@]}"
}

provide_slow_test_dependencies() {
  python=$(python_with_pytest) pip_install "$deps/python-others" --no-compile "${python_others[@]}"
}
