# Sourced by the scripts in bin/, after they set $root. It installs what is missing and builds.
# Plain shell, since a fresh machine may have nothing else. All its output goes to standard error.

. "$root/bin/lib/packages.sh"

# Objects of two compilers cannot share a folder.
if in_conda; then build_folder=$root/build/conda; else build_folder=$root/build; fi
checked_folder=$build_folder/checked

# Shows the output of a command only if it fails or warns.
quietly() {
   output=$("$@" 2>&1 </dev/null) && result=0 || result=$?
   case $result$output in
      [1-9]* | *" warning: "*) printf '%s\n' "$output" >&2 ;;
   esac
   return "$result"
}

# show_step DONE TOTAL: a terminal gets one line that changes, and a log one for each tenth of a long
# build.
show_step() {
   if [ -t 3 ]; then
      printf '\rBuilding: %s of %s steps\033[K' "$1" "$2" >&3
   elif [ "$2" -ge 50 ] && [ $((10 * $1 / $2)) != "$tenths" ]; then
      tenths=$((10 * $1 / $2))
      echo "Building: $1 of $2 steps" >&3
   fi
}

# Writes the progress to descriptor 3, and all else that Ninja says to standard output.
ninja_with_progress() {
   { NINJA_STATUS='step %f %t: ' ninja "$@" 2>&1 3>&- || echo "The build failed."; } | {
      tenths=0 failed=0
      while IFS= read -r line; do
         case $line in
            "step "*) counts=${line%%:*}; show_step ${counts#step } ;;
            "The build failed.") failed=1 ;;
            *) printf '%s\n' "$line" ;;
         esac
      done
      [ ! -t 3 ] || printf '\r\033[K' >&3
      return $failed
   }
}

run_ninja() {
   quietly ninja_with_progress "$@" 3>&2
}

# set_up NEEDS OPTION...: Meson uses ccache when it finds it.
set_up() {
   needs=$1
   shift
   echo "Setting up $build_folder; the first build takes some minutes" >&2
   if ! command -v meson >/dev/null || ! quietly meson setup "$@" "$build_folder" "$root"; then
      name_missing "$needs"
      return 1
   fi
}

set_up_command() {
   [ -f "$build_folder/build.ninja" ] || set_up "$command_needs" -Dtests=disabled
}

set_up_tests() {
   if [ ! -f "$build_folder/build.ninja" ]; then
      set_up "$command_needs$test_needs" -Dtests=enabled
   elif ! grep -q '"name"' "$build_folder/meson-info/intro-tests.json"; then
      set_up "$test_needs" -Dtests=enabled --reconfigure
   fi
}

# Some environments, conda's among them, define NDEBUG for everybody.
set_up_checked() {
   [ -f "$build_folder/build.ninja" ] || CPPFLAGS="${CPPFLAGS-} -UNDEBUG" \
      set_up "$command_needs$test_needs" -Dtests=enabled -Db_ndebug=false
}

# build_after SET_UP [TARGET...]
build_after() (
   mkdir -p "$build_folder"
   exec 9>"$build_folder/.lock"
   flock 9 # Two scripts may start at once.
   "$1" 9>&-
   shift
   run_ninja -C "$build_folder" "$@" 9>&-
)

# Builds the command alone, with no package that only the tests need.
build_command() {
   install_packages $(packages_of "$command_needs")
   build_after set_up_command src/tools/halfpipe
}

# All that the tests need, and the named packages too.
install_test_packages() {
   install_packages $(packages_of "$command_needs$test_needs") $(opencl_packages) \
      ccache vulkan-validationlayers "$@"
}

# Builds the named Ninja targets, or everything, the tests included.
build() {
   install_test_packages
   build_after set_up_tests "$@"
}

# Builds everything with assertions on, in a folder of its own.
build_checked() (
   install_test_packages
   build_folder=$checked_folder
   build_after set_up_checked
)
