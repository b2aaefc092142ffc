// The program once registers are known: a list of machine instructions with labels. Branches are
// laid out, and macros expanded, but it has no nops and no flags until the passes below add them.

#pragma once

#include "adreno/compiler/mir.h"

namespace halfpipe::adreno {

using Label = Id<struct LabelTag>;

/// Registers that an operand touches, which may be more than the one that it names.
struct Extent {
   uint8_t first = 0;
   uint8_t count = 0;
   uint8_t skipped = 0; ///< A bit for each of the first four that a sample does not write.
   bool half = false;
};

struct Line {
   isa::Instruction code;
   Extent dst;
   std::array<Extent, Instr::max_runs + 1> src; ///< The last is the address register.
   Label target;
   uint32_t source_line = 0;
   uint8_t nops_before = 0;
   bool ss_on_nop = false; ///< The last nop before it carries (ss).
   bool is_target = false;
   bool divergent = false;     ///< Of a branch.
   bool unconditional = false; ///< Every fiber runs it, exactly once.
   bool uses_helpers = false;
   bool cached_read = false; ///< Through the texture cache, of memory that a later line may change.
   bool changes_memory = false; ///< A store to a buffer or an image, or a barrier.
   bool completes_pair = false; ///< It writes what the line before did, and needs no wait for that.

   const isa::OpcodeInfo& info() const { return isa::info(code.opcode); }
};

struct Code {
   std::vector<Line> lines;
   IdVector<Label, uint32_t> labels; ///< The line that each stands before.
   std::vector<Extent> prefetched;
   std::vector<Extent> outputs;
};

/// `preamble` may be null.
Code lay_out(const Function& body, const Function* preamble, uint32_t wave_size);

/// Puts (jp) wherever fibers may wait. Returns at how many places they may wait at once.
uint32_t mark_rejoins(Code& code);

/// Adds the nops, (ss) and (sy) that the hardware needs, since it has no interlocks.
void resolve_hazards(Code& code, Stage stage);

/// Sets the program's code, source lines and statistics.
void assemble(const Code& code, Gpu gpu, Program& program);

/// The first register of a run that has been allocated.
int base_register(const Function& function, std::span<const Value> run);

} // namespace halfpipe::adreno
