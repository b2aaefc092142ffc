# The compiler and libraries, for a build without root or on any distribution: see docs/building.md.
name: halfpipe
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ccache
  - gcc
  - gxx
  - mako
  - meson
  - ninja
  - pkg-config
  - python

  - cli11
  - fmt
  - glslang
  - libpng
  - libvulkan-headers
  - libvulkan-loader
  - libxcb
  - nlohmann_json
  - spirv-headers
  - spirv-tools
  - xorg-xorgproto # libxcb's pkg-config file needs it.
  - xxhash
  - zlib

  # For the tests.
  - gtest
  - libz3
  - mpfr
  - vulkan-validation-layers
