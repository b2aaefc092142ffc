# Sourced by the scripts in bin/, after they set $root. It installs what is missing and builds.
# Plain shell, since a fresh machine may have nothing else. All its output goes to standard error.

build_packages="
ccache
clang-15
g++
glslang-dev
libclc-15
libcli11-dev
libfmt-dev
libgtest-dev
libmpfr-dev
libpng-dev
libvulkan-dev
libxxhash-dev
libz3-dev
llvm-spirv-15
meson
ninja-build
nlohmann-json3-dev
pkgconf
python3-mako
spirv-headers
spirv-tools
vulkan-validationlayers
zlib1g-dev
"

# Shows the output of a command only if it fails or warns.
quietly() {
   output=$("$@" 2>&1 </dev/null) && result=0 || result=$?
   case $result$output in
      [1-9]* | *" warning: "*) printf '%s\n' "$output" >&2 ;;
   esac
   return "$result"
}

as_root() {
   if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing. On other systems, the build says
# what it cannot find.
install_packages() {
   command -v dpkg-query >/dev/null || return 0
   present=$(dpkg-query -W -f '${db:Status-Status}=${Package} ' "$@" 2>/dev/null) || true
   missing=
   for package; do
      case " $present" in
         *" installed=$package "*) ;;
         *) missing="$missing $package" ;;
      esac
   done
   [ -n "$missing" ] || return 0
   echo "Installing$missing" >&2
   quietly as_root apt-get update
   quietly as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y --no-install-recommends $missing
}

# Builds the named Ninja targets, or everything, in build/. Meson uses ccache when it finds it.
build() {
   install_packages $build_packages
   mkdir -p "$root/build"
   (
      flock 9 # Two scripts may start at once.
      if [ ! -f "$root/build/build.ninja" ]; then
         echo "Building in $root/build; the first time takes a few minutes" >&2
         quietly meson setup "$root/build" "$root" 9>&-
      fi
      quietly ninja --quiet -C "$root/build" "$@" 9>&-
   ) 9>"$root/build/.lock"
}
