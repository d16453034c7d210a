"""Real shared libraries that stand in for torch, the GPU runtimes and an extension."""

import functools
import tempfile
from pathlib import Path

from wheel_maker import compile_library

# std::string is declared by hand, because <string> would take most of the compile time. The mangled names are
# the same as the real ones.
STRING = """
namespace std {
template <class> struct char_traits;
template <class> class allocator;
#if ABI
inline namespace __cxx11 {
#endif
template <class, class, class> class basic_string;
#if ABI
}
#endif
typedef basic_string<char, char_traits<char>, allocator<char>> string;
}
"""
C10 = STRING + "namespace c10 { void warn(const std::string&) {} void check(NUMBER) {} }"
EXTENSION = """
namespace c10 { void warn(const std::string&); void check(int); }
void kernel();
extern "C" void* PyInit__C(const std::string& text) { c10::warn(text); c10::check(1); kernel(); return 0; }
#ifndef NO_KERNEL
void kernel() {}
#endif
"""
FOLDER = tempfile.TemporaryDirectory(prefix="wheelmill-test-")


@functools.cache
def library(source, name, *flags):
    folder = Path(tempfile.mkdtemp(dir=FOLDER.name))
    compile_library(folder, source, f"-Wl,-soname,{name}", *flags, name=name)
    return folder / name


def c10(abi=1, number="int"):
    return library(C10, "libc10.so", f"-DABI={abi}", f"-DNUMBER={number}")


def extension(*flags, abi=1, links=("libcudart.so.12",)):
    libraries = [c10(abi), *(library("", name) for name in links)]
    return library(STRING + EXTENSION, "_C.so", f"-DABI={abi}", "-xnone", *flags, *libraries).read_bytes()


def torch_files(version="2.9.1+cu128", cuda="12.8", **build):
    return {
        "torch/__init__.py": b"raise SystemExit('torch must not be imported')\n",
        "torch/version.py": f"__version__ = {version!r}\ncuda: str | None = {cuda!r}\nhip = None\n".encode(),
        "torch/lib/libc10.so": c10(**build).read_bytes(),
    }


def write_torch(folder, **build):
    for name, data in torch_files(**build).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
