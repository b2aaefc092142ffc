# Sourced after setup.sh by the scripts that need Clang's sanitizers. Assertions are on.

# A report ends the program with a status that no test takes for a refusal.
export ASAN_OPTIONS=exitcode=66 UBSAN_OPTIONS=exitcode=66:print_stacktrace=1
export TSAN_OPTIONS=halt_on_error=1

# sanitized_build FOLDER SANITIZERS FLAGS [TARGET...]
sanitized_build() {
   folder=$1 sanitizers=$2 flags=$3
   shift 3
   llvm=$(llvm_version clang 16)
   install_test_packages "clang-$llvm" "libclang-rt-$llvm-dev" "llvm-$llvm"
   [ -f "$folder/build.ninja" ] ||
      CC="ccache clang-$llvm" CXX="ccache clang++-$llvm" quietly meson setup "$folder" "$root" \
         -Doptimization=1 -Db_ndebug=false -Db_lundef=false -Dwerror=true \
         -Db_sanitize="$sanitizers" -Dcpp_args="-D_GLIBCXX_ASSERTIONS -gline-tables-only $flags"
   run_ninja -C "$folder" "$@"
}

# One build serves the tests and the fuzzers.
asan=$root/build/asan
build_asan() {
   sanitized_build "$asan" address,undefined \
      "-fno-sanitize-recover=all -fsanitize=fuzzer-no-link" "$@"
}

tsan=$root/build/tsan
build_tsan() {
   sanitized_build "$tsan" thread "" "$@"
}
