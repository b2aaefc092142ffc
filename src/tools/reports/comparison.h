// What changed between two replays, computed as shader-db's report does.

#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace halfpipe::tools {

struct Change {
   int64_t before = 0;
   int64_t after = 0;
};

struct ShaderName {
   std::string name;
   std::string stage;

   friend auto operator<=>(const ShaderName&, const ShaderName&) = default;
};

struct ShaderChange {
   ShaderName shader;
   Change change;
};

struct FigureComparison {
   std::string name; ///< As the lines have it, or "cycles" for inst + sstall + systall.
   Change total;
   Change affected; ///< The total of the shaders in which it changed.
   std::vector<ShaderChange> helped;
   std::vector<ShaderChange> hurt;
};

inline bool is_worse(std::string_view figure, Change change)
{
   return figure == "waves" ? change.after < change.before : change.after > change.before;
}

struct Comparison {
   size_t shared = 0;
   /// Shared shaders whose number of loops changed. Static counts do not compare across unrolling,
   /// so these count only in `loops`.
   size_t other_loops = 0;
   /// By figure, their changes that unrolling does not explain.
   std::vector<std::pair<std::string, ShaderChange>> outside_totals;
   std::vector<FigureComparison> figures;
   std::set<std::string> lost_figures; ///< Those that some shared shader has only before.
   std::vector<ShaderName> lost;
   std::vector<ShaderName> gained;
};

/// Reads both files. Throws an Error with the file and the line.
Comparison compare_replays(const std::string& before_path, const std::string& after_path);

struct ComparisonStyle {
   bool summary_only = false; ///< Do not list the shaders that changed.
   bool changes_only = false; ///< Leave out the figures that did not change.
};

std::string to_text(const Comparison& comparison, ComparisonStyle style);
std::string to_json(const Comparison& comparison);

/// A sentence for each thing that --fail-if-worse fails on.
std::vector<std::string> regressions(const Comparison& comparison);

} // namespace halfpipe::tools
