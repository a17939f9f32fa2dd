# It holds the wheel, and so carries its compiler too. From the root of the repository:
#
#   pip wheel --no-deps --wheel-dir build/wheel .
#   rattler-build build --recipe packaging/conda --channel conda-forge --output-dir build/conda --variant python=3.13
package:
  name: anywarp
  version: 0.1.0

source:
  path: ../../build/wheel
  use_gitignore: false

build:
  script: python -m pip install --no-deps --no-index anywarp-*.whl
  dynamic_linking:
    binary_relocation: false # Its parts already find each other by relative paths.
  python:
    entry_points:
      - anywarp = anywarp.__main__:main
      - anywarp-gdb = anywarp.__main__:gdb

requirements:
  host:
    - python
    - pip
  run:
    - python
    - ninja

tests:
  - script:
      - echo '__global__ void k() {} int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }' >k.cu
      - anywarp check k.cu
  - python:
      imports:
        - anywarp
      pip_check: false

about:
  summary: Run, check and profile unmodified CUDA programs, with or without a GPU
  license: Apache-2.0
