#!/bin/sh
# Recreates the CUDA toolkit at $1 in the directory $2, with the layout of NVIDIA's installer. The toolkit may
# come from that installer, from conda or from pip. The directories are new and the files are symbolic links,
# so a job can add or delete files without changing the original.
set -eu
from=$1
to=$2
rm -rf "$to"
mkdir -p "$to/bin"

# Link only CUDA's programs, because a conda environment's bin directory may also hold a Python.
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
# pip's packages lack the unversioned .so names that the linker looks for.
for library in lib64/*.so.*; do
  plain=${library%%.so.*}.so
  if [ -e "$library" ] && [ ! -e "$plain" ]; then ln -s "${library##*/}" "$plain"; fi
done
