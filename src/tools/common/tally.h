// What the commands that verify have in common.

#pragma once

#include "execution/verify/verify.h"
#include "inputs/inputs.h"
#include "tools/common/command.h"

#include <array>

namespace halfpipe::tools {

/// Throws an Error if the pipeline does not compile.
verify::Judgement judge(const inputs::LoadedPipeline& loaded, const Options& options);

class Tally {
public:
   /// Prints a line, unless the verdict is that they agree.
   void add(const std::string& name, const verify::Judgement& judgement);

   /// Prints the last line.
   ExitStatus finish() const;

private:
   std::array<size_t, 3> counts_{}; ///< By Verdict.
};

} // namespace halfpipe::tools
