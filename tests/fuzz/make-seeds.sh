#!/usr/bin/env bash
# make-seeds.sh DIRECTORY: writes valid inputs into DIRECTORY/TARGET. Random bytes would rarely get past a
# format's first checks. It needs clang and lld 19, and uses nvcc if that is on the PATH.
set -euo pipefail
cases=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../cases")
mkdir -p "$1"/{workflow,elf,pe,mach-o,fatbin,zip,multipart}
corpus=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
PATH=/usr/lib/llvm-19/bin:$PATH

for file in "$cases"/*.case; do
  awk '/^-- .* --$/ { n++; next } n == 1' "$file" >"$corpus/workflow/${file##*/}"
done

echo 'int given(void) { return 1; }' >library.c
echo 'int given(void); int PyInit_m(void) { return given(); }' >module.c
echo 'V_1.0 { given; };' >versions
for machine in x86_64 i386 powerpc64; do
  clang -target $machine-linux-gnu -fPIC -c library.c module.c
  ld.lld -shared -soname libcudart.so.12 --version-script versions -o library.so library.o
  ld.lld -shared -rpath /opt/lib -o "$corpus/elf/$machine" module.o library.so
done

clang -target x86_64-pc-windows-msvc -c library.c module.c
lld-link /dll /noentry /export:given /out:cudart64_12.dll library.o
lld-link /dll /noentry /export:PyInit_m /implib:module.lib "/out:$corpus/pe/amd64" module.o cudart64_12.lib

for machine in arm64 x86_64; do
  clang -target $machine-apple-macos14 -c library.c module.c
  link=(ld64.lld -arch "$machine" -platform_version macos 14 14 -U dyld_stub_binder)
  "${link[@]}" -dylib -install_name /usr/lib/libgiven.dylib -o given.dylib library.o
  "${link[@]}" -bundle -o "$corpus/mach-o/$machine" module.o given.dylib
done
llvm-lipo -create "$corpus"/mach-o/{arm64,x86_64} -output "$corpus/mach-o/universal2"

for compress in "" -compress; do
  clang-offload-bundler $compress -type=o -targets=host-x86_64-unknown-linux,hipv4-amdgcn-amd-amdhsa--gfx90a \
    -input=/dev/null -input=library.c "-output=$corpus/fatbin/bundle$compress"
done
if command -v nvcc >/dev/null; then
  echo '__global__ void kernel(int* p) { *p = 1; }' >kernel.cu
  nvcc -fatbin -arch=sm_90 kernel.cu -o "$corpus/fatbin/nvidia"
fi

mkdir m-1.dist-info
printf 'Metadata-Version: 2.1\nName: m\nVersion: 1\n' >m-1.dist-info/METADATA
printf 'Wheel-Version: 1.0\nTag: py3-none-any\n' >m-1.dist-info/WHEEL
printf 'module.c,sha256=x,56\n"m-1.dist-info/RECORD",,\n' >m-1.dist-info/RECORD
python3 -m zipfile --create "$corpus/zip/wheel" module.c m-1.dist-info
python3 - "$corpus/zip/zip64" <<'END'
import sys, zipfile
zipfile.ZIP64_LIMIT = zipfile.ZIP_FILECOUNT_LIMIT = 0
with zipfile.ZipFile(sys.argv[1], "w") as archive:
    archive.write("module.c")
    archive.write("library.c")
END

{
  echo 'multipart/form-data; boundary="b"'
  printf '%s\r\n' --b 'Content-Disposition: form-data; name="name"' '' m \
    --b 'Content-Disposition: form-data; name="content"; filename="m.whl"' 'Content-Type: a/b' '' bytes --b--
} >"$corpus/multipart/upload"
