// Running a test script of any kind.

#pragma once

#include "execution/device/picture.h"
#include "execution/scripts/test.h"

namespace halfpipe::scripts {

enum class Verdict : uint8_t { Pass, Fail, Skip };

struct Outcome {
   Verdict verdict = Verdict::Pass;
   std::string reason;      ///< Why it failed, or what it needs.
   device::Picture picture; ///< If it was asked for. A test that fails stops at once.
};

/// Whether a file that was found in a folder is one for run_script.
bool is_script(std::string_view path);

/// Throws no Error: bad input is a failure.
Outcome run_script(const std::string& path, const RunOptions& options);

/// For a script that fails with `options`, says after which pass it first fails.
std::string bisect(const std::string& path, const RunOptions& options);

} // namespace halfpipe::scripts
