// The program after register allocation, as an assembly listing: one flat list of machine
// instructions with labels. The functions below run in the order in which they are declared.

#pragma once

#include "adreno/compiler/delays.h"
#include "adreno/compiler/mir.h"

namespace halfpipe::adreno {

using Label = Id<struct LabelTag>;

/// The registers that an operand touches, which may be more than the one that it names.
struct RegisterRange {
   uint8_t first = 0;
   uint8_t count = 0;
   uint8_t skipped = 0; ///< A bit for each of the first four that a sample does not write.
   bool half = false;
};

/// One instruction, with the nops before it.
struct AsmLine {
   isa::Instruction code;
   RegisterRange dst;
   std::array<RegisterRange, Instr::max_sources + 1> src; ///< The last is the address register.
   Label target;
   uint32_t source_line = 0;
   uint8_t nops_before = 0;
   bool ss_on_nop = false;     ///< The last nop before it carries (ss).
   bool waits_for_all = false; ///< It carries (ss) and (sy), whatever is outstanding.
   bool is_target = false;
   bool divergent = false;     ///< Of a branch.
   bool unconditional = false; ///< Every invocation runs it, exactly once.
   bool uses_helpers = false;
   bool cached_read = false; ///< A load through the texture cache, of memory that may change later.
   bool changes_memory = false; ///< A store to a buffer or an image, or a barrier.
   /// The second of two lines that may write the same registers with no sync flag between them.
   bool completes_pair = false;

   const isa::OpcodeInfo& info() const { return isa::info(code.opcode); }
};

struct Assembly {
   std::vector<AsmLine> lines;
   IdVector<Label, uint32_t> labels;      ///< The line that each stands before.
   Label body;                            ///< The first line after the preamble.
   std::vector<RegisterRange> prefetched; ///< Results that are outstanding at the first line.
   std::vector<RegisterRange> outputs;    ///< What `end` reads.

   /// Branches to the line at `position` then lead to the new one.
   void insert(uint32_t position, AsmLine line);
};

/// Turns blocks into branches and labels, and expands macros. The program has a preamble if there
/// are `constant_copies` to start it with, or if `preamble` is not null.
Assembly lay_out(const Function& body, const Function* preamble,
                 std::span<const AsmLine> constant_copies, uint32_t wave_size);

/// Adds the instructions that the GPU's errata ask for.
void work_around_errata(Assembly& assembly, const isa::Errata& errata, Program& program);

/// Puts (jp) on every reconvergence point. Returns the depth of the branch stack that they need.
uint32_t mark_reconvergence(Assembly& assembly);

/// Adds the nops, (ss) and (sy) that the hardware needs, since it has no interlocks.
void resolve_hazards(Assembly& assembly, const Delays& delays);

/// Sets the program's code, source lines and statistics.
void assemble(const Assembly& assembly, Gpu gpu, Program& program);

/// The first register of a vector that has been allocated.
int base_register(const Function& function, std::span<const Value> vector);

} // namespace halfpipe::adreno
