from glob import glob

import torch
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

torch_version = torch.__version__.partition("+")[0]
# In the version, not only in the file's name, and from the torch that is really installed: "cu130torch2.11".
label = f"cu{torch.version.cuda.replace('.', '')}torch{torch_version.rpartition('.')[0]}"

setup(
    name="tiny-attention",
    version=f"0.1.0+{label}",
    description="Fused attention for PyTorch, forward pass only",
    license="Apache-2.0",
    python_requires=">=3.10",
    # The extension uses torch's C++ ABI, which holds within one release only.
    install_requires=[f"torch=={torch_version}"],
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
