// The flags of every command that compiles.

#pragma once

#include "halfpipe/compiler.h"
#include "tools/common/command.h"

namespace halfpipe::tools {

class CompilerFlags {
public:
   void add_to(std::vector<Flag>& flags);
   /// Throws a UsageError.
   Options options() const;

private:
   std::string gpu_ = "a660";
   bool no_16bit_ = false;
   bool preserve_mediump_ = false;
   bool validate_ = false;
   std::vector<std::string> stress_;
};

} // namespace halfpipe::tools
