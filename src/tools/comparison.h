// What changed between two replays, reckoned as shader-db's report does.

#pragma once

#include <cstdint>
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

   bool is_worse(Change change) const
   {
      return name == "waves" ? change.after < change.before : change.after > change.before;
   }
};

struct Comparison {
   size_t shared = 0;
   /// Shared shaders whose number of loops changed. Static counts do not compare across unrolling,
   /// so these count only in `loops`.
   size_t other_loops = 0;
   std::vector<FigureComparison> figures;
   std::vector<ShaderName> lost;
   std::vector<ShaderName> gained;
};

/// Reads both files. Throws an Error with the file and the line.
Comparison compare_replays(const std::string& before_path, const std::string& after_path);

std::string to_json(const Comparison& comparison);

} // namespace halfpipe::tools
