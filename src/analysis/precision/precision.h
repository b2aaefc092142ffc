// The precision debugger: runs shaders with every relaxed or 16-bit value in 16 bits, beside a
// 32-bit run, and says where the result first goes wrong. docs/precision-debugger.md is its guide.

#pragma once

#include "analysis/precision/advice.h"
#include "analysis/precision/finding.h"
#include "analysis/precision/safe_range.h"

namespace halfpipe::precision {

struct Request {
   Model model;
   bool advice = false;
   bool pictures = false;
};

struct Report {
   std::vector<Input> inputs;
   std::vector<Finding> findings; ///< The gravest first.
   size_t narrowed_sites = 0;
   size_t invocations = 0;
   size_t pixels_on_edges = 0; ///< That differ, and are not counted.
   std::vector<SafeRange> safe_ranges;
   std::optional<Advice> advice;
   scripts::Picture wide_picture;
   scripts::Picture narrow_picture;
};

/// A uniform with a range is examined at the worst value in it. Throws an Error, which is a
/// BadSetting for a name or a value that the shaders have no use for.
Report examine(Subject subject, const Request& request);

} // namespace halfpipe::precision
