#include "tests/fuzz/target.h"
#include "util/error.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size)
try {
   halfpipe::fuzz::try_input({data, size});
   return 0;
} catch (const halfpipe::Error& error) {
   halfpipe::fuzz::require(*error.what(), "a refusal has a message");
   return 0;
}
