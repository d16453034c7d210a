# All that builds wheelmill, with no root. The release is built in it; see docs/guides/install.md.
name: wheelmill
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The programs run on this glibc and later ones.
  - sysroot_linux-64=2.28
  - gxx_linux-64=14
  - cmake
  - ninja

  - cli11
  - cmark-gfm
  - fmt=9  # As in Debian 12. From 11 on, fmt/core.h is no longer the light header with fmt::format.
  - isa-l
  - libboost-headers
  - libcurl
  - libopenssl-static
  - libsqlite=3.54.1=h0737f62_100  # The build without ICU, which is 40 MB.
  - lz4-c=1.9
  - lz4-c-static=1.9
  - pcre2-static
  - pugixml
  - tomlplusplus
  - yaml
  - zlib
  - zstd-static

  # To make the wheel.
  - python=3.12
  - auditwheel
  - patchelf
  - pip
  - scikit-build-core

  # To run jobs.
  - bubblewrap
