// Judges the compiler on a pipeline that comes with no inputs. docs/verifying.md has the method.

#pragma once

#include "pipeline/pipeline.h"

#include <functional>

namespace halfpipe::verify {

enum class Verdict : uint8_t { Agree, Differ, NotJudged };

struct Judgement {
   Verdict verdict = Verdict::Agree;
   std::string reason; ///< What differs and what is to blame, or why it was not judged.
};

/// The compiler, a step at a time. A test puts a faulty step in place of a real one.
struct Compiler {
   /// Gives the same pipeline at each call, before any pass.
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
