// Which declarations to change. Every trial edits the source, compiles it and runs it again.

#pragma once

#include "analysis/precision/session.h"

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
   /// False if something is wrong that no set of declarations mends.
   bool is_mended = true;
   /// To make highp. None of them can be left out.
   std::vector<Edit> promotions;
   std::vector<Source> mended_sources;
   /// Whether the script's own checks pass with every relaxed value in 16 bits. They are not asked
   /// if they fail in 32.
   std::optional<bool> checks_passed_before;
   std::optional<bool> checks_pass_after;
   std::optional<Cost> cost_before;
   std::optional<Cost> cost_after;

   /// Can all be made mediump as well, with no visible change.
   std::vector<Edit> demotions;
   std::optional<Cost> cost_demoted;
};

Advice advise(Session& session);

} // namespace halfpipe::precision
