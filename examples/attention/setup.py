from glob import glob

import torch
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="tiny-attention",
    version="0.1.0",
    description="Fused attention for PyTorch, forward pass only",
    license="Apache-2.0",
    python_requires=">=3.10",
    # The extension uses torch's C++ ABI, which holds within one release only.
    install_requires=[f"torch=={torch.__version__.partition('+')[0]}"],
    packages=["tiny_attention"],
    ext_modules=[
        CUDAExtension(
            "tiny_attention._C",
            sources=["csrc/binding.cpp", "csrc/operator.cpp", *sorted(glob("csrc/kernels/*.cu"))],
            depends=sorted(glob("csrc/*.h") + glob("csrc/*.cuh")),
            extra_compile_args={"cxx": ["-O2", "-g0"], "nvcc": ["-O3"]},
        )
    ],
    cmdclass={"build_ext": BuildExtension},
)
