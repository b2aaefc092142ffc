// Puts what was measured into the terms of a shader's author. Each function fills in its part of a
// finding.

#pragma once

#include "analysis/precision/finding.h"
#include "analysis/precision/replayer.h"

namespace halfpipe::precision {

/// The kind, the message and the example's operation.
void describe_loss(const Specimen& specimen, const Site& site, const Sample& sample,
                   Finding& finding);

/// Moves a finding about a rounding to the site where that leads to a NaN.
void describe_nan(const Specimen& specimen, const Site& site, const Sample& wide,
                  const Sample& narrow, Finding& finding);

void describe_invocation(const Recording& recording, const Invocation& invocation,
                         Finding& finding);

void describe_output(const Specimen& specimen, const Yardstick& yardstick, const Outcome& wide,
                     const Outcome& narrow, size_t entry, Finding& finding);

void describe_error(const Yardstick& yardstick, const Yardstick::Difference& difference,
                    Finding& finding);

/// With enough digits to show what 16 bits lose.
std::string spell(double number);

} // namespace halfpipe::precision
