// What the layer does to a module, as the environment has set it up. docs/optimizer.md has the
// settings.

#pragma once

#include "halfpipe/optimize.h"
#include "util/arena.h"

#include <vulkan/vulkan_core.h>

namespace halfpipe::layer {

class Optimizer {
public:
   /// Throws an Error if a setting is wrong.
   static Optimizer from_environment();

   OptimizeOptions options;

   /// Points `info` at the optimised code, which lies in `arena`. A module that is refused stays.
   void replace_code(VkShaderModuleCreateInfo& info, Arena& arena) const;

private:
   void save(const std::string& name, std::string_view bytes) const;

   bool is_verbose_ = false;
   std::string folder_;
};

/// A line on standard error.
void say(std::string_view message);

} // namespace halfpipe::layer
