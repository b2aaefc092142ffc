// What the runner of each kind of script provides.

#pragma once

#include "compiler/clc/version.h"
#include "execution/device/image.h"
#include "execution/scripts/budget.h"
#include "execution/scripts/engine.h"

namespace halfpipe::scripts {

struct RunOptions {
   EngineOptions engine;
   /// Keep the picture. Without it, pixels that the test never looks at may be left unshaded.
   bool picture = false;
   bool checks = true; ///< Without them, a script only draws and dispatches.
   uint64_t memory_limit = default_memory_limit; ///< Of its buffers and images, in bytes.
   /// For an OpenCL test whose build options name none.
   std::optional<clc::Version> opencl_version;
};

class Test {
public:
   virtual ~Test() = default;

   /// Throws an Error at the first check that fails, or Unsupported.
   virtual void run() = 0;

   /// What has been drawn so far, or a null view.
   virtual device::ImageView picture() const { return {}; }
   virtual bool first_row_is_bottom() const { return false; }
};

// `text` is that of the file at `path`. Each throws as Test::run does.
std::unique_ptr<Test> load_shader_test(std::string_view text, const std::string& path,
                                       const RunOptions& options);
std::unique_ptr<Test> load_opencl_test(std::string_view text, const std::string& path,
                                       const RunOptions& options);
std::unique_ptr<Test> load_amber(std::string_view text, const std::string& path,
                                 const RunOptions& options);

} // namespace halfpipe::scripts
