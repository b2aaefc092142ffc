// The flags of every command that compiles.

#pragma once

#include "halfpipe/compiler.h"
#include "tools/common/command.h"

namespace halfpipe::tools {

/// `--gpu`, which also the commands have that only read or write machine code.
class GpuFlag {
public:
   /// `purpose` completes "The GPU ...".
   Flag flag(const std::string& purpose);
   /// Throws a UsageError.
   Gpu gpu() const;

private:
   std::string name_ = "a660";
};

class CompilerFlags {
public:
   void add_to(std::vector<Flag>& flags);
   /// Throws a UsageError.
   Options options() const;

private:
   GpuFlag gpu_;
   bool no_16bit_ = false;
   bool preserve_mediump_ = false;
   bool validate_ = false;
   std::vector<std::string> stress_;
};

} // namespace halfpipe::tools
