#!/bin/bash
# Writes the fuzzers' first inputs into the folder $1, from the tests' own generators.
set -euo pipefail

python=(build/venv/references/bin/python -B)
mkdir -p "$1"/{npy,onnx,serial,tflite}
build/sanitize/bin/seed-programs "$1" sw/examples/assembly/*.s
"${python[@]}" tests/fuzz/seeds/npy_seeds.py "$1/npy"
PYTHONPATH=tests/tflite "${python[@]}" tests/fuzz/seeds/tflite_seeds.py "$1/tflite"
VTPU='' VTPU_RTL_CHIPS='' PYTHONPATH=tests/cli:tests/onnx "${python[@]}" tests/fuzz/seeds/onnx_seeds.py "$1/onnx"
# Each zero has the board answer a request.
head --bytes 40 /dev/zero > "$1/serial/answers"
