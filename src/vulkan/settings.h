// What the environment asks of the driver. docs/driver.md lists the variables.

#pragma once

#include "halfpipe/compiler.h"

namespace halfpipe::vulkan {

struct Settings {
   Options options;
   bool print_statistics = false;
   bool print_assembly = false;
   bool check_binning = false;
   bool use_caches = true;
   std::string cache_folder;   ///< Empty for no disk cache.
   std::string capture_folder; ///< Empty to capture nothing.

   /// Throws an Error that names a switch which does not exist, and those which do.
   static Settings from_environment();
};

} // namespace halfpipe::vulkan
