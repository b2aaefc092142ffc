// Plays a subject on the device: its script, or for a bare pipeline one draw or dispatch with
// made-up inputs.

#pragma once

#include "analysis/precision/subject.h"
#include "execution/device/engine.h"

#include <memory>

namespace halfpipe::precision {

using EngineMaker = std::function<std::unique_ptr<device::Engine>(const Pipeline& pipeline)>;

/// A value that the script did not give.
struct Input {
   std::string name;
   std::string value;
   bool is_default = true;
};

struct Performance {
   scripts::Picture picture;
   std::vector<Input> inputs;
};

/// A script's own checks are left out. Throws an Error.
Performance play(const Subject& subject, const EngineMaker& make_engine);

/// Why the script's own checks fail with these engines, or nothing if they pass.
std::optional<std::string> failed_check(const Subject& subject, const EngineMaker& make_engine);

/// Compiles the sources, and runs nothing.
void for_each_pipeline(const Subject& subject, const Subject::Visit& visit);

} // namespace halfpipe::precision
