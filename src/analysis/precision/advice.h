// Finds a small set of declarations to make highp, so that no error is visible.
//
// The findings alone do not give it. GLSL takes an operation's precision from its operands, so the
// declaration to change may be far from the line that goes wrong, and one line may need several. So
// this search tries edits instead. Each try rewrites the source, compiles it, and replays the
// recorded work. An edit is *clean* if no error is visible and the script's own checks pass.
//
// It starts with every declaration highp. If that is not clean, nothing will help. Otherwise it
// takes promotions back by halves, and keeps each removal after which the source is still clean:
//
//    a b c d      clean
//    a b . .      not clean: c or d is needed
//    a b c .      clean
//    a b . .      not clean: c stays
//    . . c .      clean, and the answer
//
// So the set that it keeps is always clean. Later declarations are taken back first. The result is
// minimal in that each member was tried and found necessary, but another set may be smaller.
//
// A second step goes the other way. It makes each highp declaration mediump in turn, and keeps
// those that leave the source clean.

#pragma once

#include "analysis/precision/recorded_workload.h"

namespace halfpipe::precision {

struct Edit {
   Location location;
   std::string names;
   std::string new_line;
};

/// Of the code that the compiler makes, summed over the stages.
struct Cost {
   uint32_t instructions = 0;
   uint32_t registers = 0; ///< In vec4s, of the stage that takes most.
   uint32_t waves = 0;     ///< Of the stage that has fewest.
};

struct Advice {
   /// False if an error remains that no change of declarations removes.
   bool is_mended = true;
   /// The declarations to make highp.
   std::vector<Edit> promotions;
   std::vector<Source> mended_sources;
   /// Whether the script's own checks pass with every relaxed value in 16 bits. Empty if there is
   /// no script, or if its checks fail even in 32 bits.
   std::optional<bool> checks_passed_before;
   std::optional<bool> checks_pass_after;
   std::optional<Cost> cost_before;
   std::optional<Cost> cost_after;

   /// The declarations that can then all be made mediump, with no visible change.
   std::vector<Edit> demotions;
   std::optional<Cost> cost_demoted;
};

Advice advise(RecordedWorkload& recorded);

} // namespace halfpipe::precision
