# Sourced by the scripts that run several checks and count them.

passed=0
failed=0

# Runs a function, which stops at its first failing command.
check() {
   started=$(date +%s)
   # Not the condition of an `if`, where the shell would ignore -e.
   set +e
   (set -e; "$@")
   result=$?
   set -e
   if [ $result = 0 ]; then
      passed=$((passed + 1)) verdict=pass
   else
      failed=$((failed + 1)) verdict=FAIL
   fi
   echo "$verdict $* ($(($(date +%s) - started)) s)"
}

finish() {
   echo "$passed passed, $failed failed"
   [ $failed = 0 ]
}
