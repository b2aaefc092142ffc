// Runs a workload on the device. A script runs its own commands, and a bare pipeline gets the
// default scene.

#pragma once

#include "analysis/precision/workload.h"
#include "execution/device/engine.h"

#include <memory>

namespace halfpipe::precision {

using EngineMaker = std::function<std::unique_ptr<device::Engine>(const Pipeline& pipeline)>;

/// An input of a bare pipeline, as the report lists it.
struct Input {
   std::string name;
   std::string value;
   bool is_default = true;
};

struct SceneResult {
   device::Picture picture;
   std::vector<Input> inputs;
};

/// A script's own checks are left out. Throws an Error.
SceneResult run_scene(const Workload& workload, const EngineMaker& make_engine);

/// Why the script's own checks fail with these engines, or nothing if they pass.
std::optional<std::string> failed_check(const Workload& workload, const EngineMaker& make_engine);

/// Compiles the sources, and runs nothing.
void for_each_pipeline(const Workload& workload, const Workload::Visit& visit);

} // namespace halfpipe::precision
