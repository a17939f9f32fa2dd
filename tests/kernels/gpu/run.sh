#!/bin/sh
# Tests the kernel library and the examples on the GPU: plainly, then under each tool of compute-sanitizer.
set -eu
root=$(cd "$(dirname "$0")/../../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# shellcheck source=tests/kernels/gpu/nvcc.sh
. "$root/tests/kernels/gpu/nvcc.sh"
cd "$work"

small="saxpy symmetry heat sgemm views"
large="gpu/large"
examples="hello saxpy matmul heat"
if [ "$architecture" = 90a ]; then
  small="$small tensor_tiles presplit bits"
  large="$large gpu/accuracy"
else
  echo "Not a Hopper GPU: the tensor-core path is not tested"
fi

# Usage: step NAME COMMAND...   Shows the command's output only if it fails.
step() {
  name=$1
  shift
  log=$(mktemp -p .)
  if "$@" >"$log" 2>&1; then
    echo "ok      $name"
  else
    echo "FAILED  $name"
    tail -n 40 "$log"
    touch failed
  fi
}

mkdir gpu examples
for test in $small $large; do step "build $test" build_for_gpu "$root" "$root/tests/kernels/$test.cu" "$test" & done
for example in $examples; do
  step "build examples/$example" build_for_gpu "$root" "$root/examples/$example.cu" "examples/$example" &
done
wait
[ ! -e failed ]

for test in $small $large; do step "$test" timeout 600 "./$test"; done
for example in $examples; do step "examples/$example" timeout 600 "examples/$example"; done
for tool in memcheck racecheck synccheck initcheck; do
  for test in $small; do
    # The tests provoke failing API calls on purpose.
    step "$test under $tool" timeout 600 compute-sanitizer --tool "$tool" --report-api-errors no --error-exitcode 1 \
      "./$test" "$tool" &
  done
  wait
done
[ ! -e failed ]
