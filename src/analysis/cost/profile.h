// Where a program's time and registers go, read off its machine code. docs/report.md defines each
// figure.

#pragma once

#include "compiler/nir/shader.h"
#include "halfpipe/program.h"

namespace halfpipe::cost {

enum class Unit : uint8_t { Arithmetic, Special, Varying, Texture, Memory, Control, Idle };
constexpr std::array<const char*, 7> unit_names = {"arithmetic", "special", "varying", "texture",
                                                   "memory",     "control", "idle"};

/// Issue cycles, by Unit.
struct Cycles {
   std::array<uint32_t, unit_names.size()> by_unit{};

   uint32_t total() const;
   Cycles& operator+=(const Cycles& other);
};

/// The file that most of a shader's code comes from, and its text if the stage's module holds that
/// or the file can be read.
struct MainSource {
   MainSource(const nir::Shader& shader, std::span<const StageSource> stages);

   std::string file;
   std::string text;
};

struct Profile {
   Profile(const Program& program, Gpu gpu, const MainSource& source);

   struct Line {
      uint32_t number = 0; ///< 0 for code that no line asked for.
      std::string text;
      Cycles cycles;
      uint32_t preamble_cycles = 0;
      uint32_t live_halves = 0; ///< The most at any of its instructions.
   };

   struct Conversion {
      uint32_t line = 0;
      uint32_t count = 0;
      const char* from = nullptr;
      const char* to = nullptr;
      std::string reason;
   };

   /// Loops count as one iteration.
   Cycles shortest_path;
   Cycles longest_path;
   Cycles preamble;
   uint32_t arithmetic = 0; ///< Operations outside the preamble, without moves and conversions.
   uint32_t half_arithmetic = 0;

   std::string file;
   std::vector<Line> lines;
   std::vector<Conversion> conversions;
};

} // namespace halfpipe::cost
