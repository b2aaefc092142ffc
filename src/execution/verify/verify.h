// Checks the compiler on a pipeline that comes with no inputs, by running it in several forms on
// the same seeded inputs:
//
//    the source  ==  the IR after only the exact passes
//    the source  ~=  the final IR                          (within the bound of error_bound.h)
//                    the final IR  ==  the machine code
//
// docs/verifying.md has the method.

#pragma once

#include "pipeline/pipeline.h"

#include <functional>

namespace halfpipe::verify {

enum class Verdict : uint8_t { Agree, Differ, NotJudged };

struct Judgement {
   Verdict verdict = Verdict::Agree;
   std::string reason; ///< What differs and what is to blame, or why it was not judged.
};

/// The steps of a compile. They are parameters so that a test can replace one with a faulty one.
struct Compiler {
   /// Reads the pipeline anew at each call, and runs no pass.
   std::function<pipeline::Unit(pipeline::Fidelity)> read;
   std::function<void(pipeline::Unit&, const pipeline::Controls&)> run_passes =
      [](pipeline::Unit& unit, const pipeline::Controls& controls) {
         pipeline::run_passes(unit, controls);
      };
   std::function<CompiledPipeline(const pipeline::Unit&)> generate_code =
      [](const pipeline::Unit& unit) { return pipeline::generate_code(unit); };
};

/// Throws the compiler's Error if the pipeline does not compile.
Judgement judge(const Compiler& compiler);

} // namespace halfpipe::verify
