// The device's engine over the simulator: it does for compiled programs what a driver would.

#pragma once

#include "execution/device/engine.h"
#include "execution/simulator/resources.h"

#include <memory>

namespace halfpipe::runtime {

struct Options {
   /// Also run the binning program on all vertices, and fail if it disagrees with the full one.
   bool check_binning = false;
   /// A wave that executes more words than this is stopped as endless.
   uint64_t step_limit = sim::Resources::default_step_limit;
   sim::Watcher* watcher = nullptr; ///< Must outlive the engine.
};

class Engine : public device::Engine {
public:
   /// What the pipeline's programs have executed so far, the binning program aside.
   virtual sim::Counts counts() const = 0;
};

/// Throws a device::Fault if a program breaks a rule that shows without running it.
std::unique_ptr<Engine> make_engine(CompiledPipeline pipeline, const Options& options = {});

} // namespace halfpipe::runtime
