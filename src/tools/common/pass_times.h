// Compiles a pipeline, and keeps what --time-passes prints.

#pragma once

#include "inputs/inputs.h"

namespace halfpipe::tools {

class PassTimes {
public:
   /// Unless it is enabled, no clock is read.
   explicit PassTimes(bool enabled = false) : enabled_(enabled) {}

   /// From source in memory to machine code. Throws an Error.
   CompiledPipeline compile(const inputs::PipelineInput& input, const Options& options);

   std::vector<pipeline::PassTime>& times() { return times_; }
   void add(const PassTimes& other);
   /// The slowest step first.
   std::string table() const;

private:
   bool enabled_;
   std::vector<pipeline::PassTime> times_;
};

} // namespace halfpipe::tools
