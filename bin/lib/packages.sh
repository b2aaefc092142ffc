# Sourced by setup.sh. What halfpipe needs, and how to install it where there is apt.

# A line for each: its Debian package, a program or a header that shows it is there, and its name.
command_needs="
g++                 c++                     a C++20 compiler
meson               meson                   Meson
ninja-build         ninja                   Ninja
pkgconf             pkg-config              pkg-config
python3-mako        mako                    Mako for Python 3
glslang-dev         glslang/build_info.h    glslang
libastcenc-dev      astcenc.h               astcenc, for ASTC textures (optional)
libcli11-dev        CLI/CLI.hpp             CLI11
libfmt-dev          fmt/format.h            fmt
libpng-dev          png.h                   libpng
libvulkan-dev       vulkan/vulkan.h         the Vulkan headers and loader
libxcb1-dev         xcb/xcb.h               libxcb
libxxhash-dev       xxhash.h                xxHash
nlohmann-json3-dev  nlohmann/json.hpp       nlohmann-json
spirv-headers       spirv/unified1/spirv.h  SPIRV-Headers
spirv-tools         spirv-tools/libspirv.h  SPIRV-Tools
zlib1g-dev          zlib.h                  zlib"
test_needs="
git                 git                     Git
libgtest-dev        gtest/gtest.h           GoogleTest
libmpfr-dev         mpfr.h                  MPFR
libz3-dev           z3++.h                  Z3"

packages_of() {
   echo "$*" | cut -d ' ' -f 1
}

is_present() {
   case $1 in
      mako) python3 -c 'import mako' 2>/dev/null ;;
      *.*) [ -f "/usr/include/$1" ] || echo "#include <$1>" | ${CXX:-c++} -E -x c++ - >/dev/null 2>&1 ;;
      *) command -v "$1" >/dev/null ;;
   esac
}

# name_missing NEEDS: for when the build cannot be set up, and nothing could be installed.
name_missing() {
   names=$(echo "$1" | while read -r package sign name; do
      [ -z "$sign" ] || is_present "$sign" || echo "   $name"
   done)
   [ -z "$names" ] || printf 'The build needs these, with their development files:\n%s\n' "$names" >&2
   echo "docs/building.md gives the least versions, and a way to build without root." >&2
}

# The environment of environment.yml, and not just any that is active.
in_conda() {
   [ -n "${CONDA_PREFIX-}" ] && [ -x "$CONDA_PREFIX/bin/meson" ] &&
      [ -d "$CONDA_PREFIX/include/spirv" ]
}

uses_apt() {
   ! in_conda && command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

is_root() {
   [ "$(id -u)" = 0 ]
}

# may_be_root PURPOSE: on a terminal, the user decides. Standard input may be the command's own.
may_be_root() {
   ! is_root || return 0
   command -v sudo >/dev/null || { echo "There is no sudo to $1 with." >&2; return 1; }
   [ -t 2 ] || return 0
   printf 'Use sudo to %s? [Y/n] ' "$1" >&2
   read -r answer </dev/tty || return 1
   case $answer in
      "" | [Yy]*) ;;
      *) return 1 ;;
   esac
}

apt_get() {
   set -- env DEBIAN_FRONTEND=noninteractive apt-get "$@"
   is_root || set -- sudo "$@"
   if [ -t 2 ]; then "$@" >&2 </dev/tty; else quietly "$@"; fi
}

# Installs those of the named Debian packages that are missing. If it may not, the caller goes on, as
# they may have come from elsewhere.
install_packages() {
   uses_apt || return 0
   present=$(dpkg-query -W -f '${db:Status-Status}=${Package} ' "$@" 2>/dev/null) || true
   missing=
   for package; do
      case " $present" in
         *" installed=$package "*) ;;
         *) missing="$missing $package" ;;
      esac
   done
   [ -n "$missing" ] || return 0
   echo "Packages to install:$missing" | fold -s >&2
   may_be_root "install them" || return 0
   # One source that cannot be reached should not stop the others.
   apt_get update || true
   apt_get install -y --no-install-recommends $missing
}

# Each Debian release has its own versions of LLVM, whose packages are named like clang-19.
# llvm_versions TOOL prints those that apt knows, the newest first.
llvm_versions() {
   if ! apt-cache show llvm >/dev/null 2>&1 && may_be_root "fetch the list of packages"; then
      apt_get update || true
   fi
   apt-cache pkgnames "$1-" | sed -n -E "s/^$1-([0-9]+)$/\1/p" | sort -rn
}

# llvm_version TOOL LEAST prints the first version from LEAST up that this system offers.
llvm_version() {
   if uses_apt && ! command -v "$1-$2" >/dev/null; then
      for version in $(llvm_versions "$1" | sort -n); do
         [ "$version" -lt "$2" ] || { echo "$version"; return; }
      done
   fi
   echo "$2"
}

has_opencl_tools() {
   for translator in /usr/bin/llvm-spirv-*; do
      [ ! -x "/usr/bin/clang-${translator##*-}" ] || [ ! -f /usr/lib/clc/spirv64-mesa3d-.spv ] ||
         [ "${translator##*-}" -lt 15 ] || return 0
   done
   return 1
}

# Prints the packages that OpenCL C still needs. Debian has the translator for only some versions of
# LLVM, and only for those does libclc come as SPIR-V.
opencl_packages() {
   uses_apt && ! has_opencl_tools || return 0
   version=$(llvm_versions llvm-spirv | head -n 1)
   [ "${version:-0}" -lt 15 ] || echo "clang-$version libclc-$version llvm-spirv-$version"
}
