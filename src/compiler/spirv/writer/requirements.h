// What a module asks of the device that runs it.

#pragma once

#include "compiler/spirv/module.h"
#include "halfpipe/optimize.h"

namespace halfpipe::spirv {

/// As OptimizedModule::features, sorted.
std::vector<std::string> device_features(const Module& module);

ModuleClass precision_class(const Module& module);

} // namespace halfpipe::spirv
