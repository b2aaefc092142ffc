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

/// A register that a sample reads under some name. If that is not its own, it takes an alias.tex.
struct NamedRegister {
   uint8_t name = 0;
   uint8_t reg = 0;
   bool half = false;

   bool is_alias() const { return name != reg; }
};

/// One instruction, with the nops and the aliases before it.
struct AsmLine {
   isa::Instruction code;
   RegisterRange dst;
   std::array<RegisterRange, Instr::max_sources + 1> src; ///< The last is the address register.
   Label target;
   uint32_t source_line = 0;
   /// Into Assembly::named. A sample with aliases lists its sources there, and not in `src`.
   uint32_t first_named = 0;
   uint8_t num_named = 0;
   bool has_aliases = false;
   bool follows_barrier = false; ///< Its (sy) must then go on its first alias.
   bool is_scalar = false;       ///< It runs on the scalar ALU.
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
   std::vector<NamedRegister> named;

   std::span<const NamedRegister> named_sources(const AsmLine& line) const
   {
      return std::span(named).subspan(line.first_named, line.num_named);
   }

   /// Branches to the line at `position` then lead to the new one.
   void insert(uint32_t position, AsmLine line);
};

/// What runs once for each draw, in this order. If all are empty, the program has no preamble.
struct PreambleParts {
   std::vector<AsmLine> constant_copies;
   std::vector<AsmLine> descriptor_prefetches;
   const Function* function = nullptr;
   std::vector<AsmLine> color_aliases;

   bool empty() const
   {
      return constant_copies.empty() && descriptor_prefetches.empty() && !function &&
             color_aliases.empty();
   }
};

/// Turns blocks into branches and labels, and expands macros.
Assembly lay_out(const Function& body, const PreambleParts& preamble, uint32_t wave_size);

/// Adds the instructions that the GPU's errata ask for.
void work_around_errata(Assembly& assembly, const isa::GpuInfo& gpu, Program& program);

/// Puts (jp) on every reconvergence point. Returns the depth of the branch stack that they need.
uint32_t mark_reconvergence(Assembly& assembly);

/// Adds the nops, (ss) and (sy) that the hardware needs, since it has no interlocks.
void resolve_hazards(Assembly& assembly, const Delays& delays);

/// Sets the program's code, source lines and statistics.
void assemble(const Assembly& assembly, Gpu gpu, Program& program);

/// The first register of a vector that has been allocated.
int base_register(const Function& function, std::span<const Value> vector);

} // namespace halfpipe::adreno
