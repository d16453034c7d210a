#!/bin/sh
# Lays the CUDA toolkit at $1 out at $2 as NVIDIA's installer would, whether it came from there, from conda or
# from pip. The folders are new and the files are links, so what a job adds or deletes stays its own.
set -eu
from=$1
to=$2
rm -rf "$to"
mkdir -p "$to/bin"

# A conda environment's bin may hold a Python too.
for name in nvcc nvcc.profile ptxas cudafe++ fatbinary nvlink bin2c crt __nvcc_device_query cuobjdump \
  nvdisasm nvprune cu++filt compute-sanitizer cuda-gdb tileiras; do
  if [ -e "$from/bin/$name" ]; then ln -s "$from/bin/$name" "$to/bin/"; fi
done
for name in nvvm extras version.json; do
  if [ -e "$from/$name" ]; then ln -s "$from/$name" "$to/"; fi
done

cd "$to"
for target in "$from"/targets/*; do
  [ -d "$target/include" ] || continue
  mkdir targets
  cp -Rs "$target" targets/
  ln -s "targets/${target##*/}/include" include
  ln -s "targets/${target##*/}/lib" lib64
  exit
done

cp -Rs "$from/include/." include
if [ -d "$from/lib64" ]; then cp -Rs "$from/lib64/." lib64; else cp -Rs "$from/lib/." lib64; fi
ln -s lib64 lib
# pip's packages lack the names that a linker looks for.
for library in lib64/*.so.*; do
  plain=${library%%.so.*}.so
  if [ -e "$library" ] && [ ! -e "$plain" ]; then ln -s "${library##*/}" "$plain"; fi
done
