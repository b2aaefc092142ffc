// The machine IR: Adreno instructions on scalar SSA values. docs/backend.md describes its life.
//
// An instruction holds the machine instruction that it will become. Wherever that names a register,
// the instruction has a run of values, which must end up in consecutive registers.

#pragma once

#include "adreno/isa/instruction.h"
#include "adreno/isa/opcode_info.h"
#include "halfpipe/program.h"
#include "util/flags.h"
#include "util/id.h"
#include "util/small_vector.h"

namespace halfpipe::adreno {

using isa::Opcode;
using isa::Operand;

using Value = Id<struct MachineValueTag>;
using InstrId = Id<struct InstrTag>;
using BlockId = Id<struct MachineBlockTag>;
using GroupId = Id<struct GroupTag>;

/// Values in consecutive registers. One that is none leaves its register free for others.
using Run = SmallVector<Value, 4>;

enum class File : uint8_t {
   Full,
   Half,
   Fixed, ///< A predicate or an address register, which the allocator does not choose.
};

constexpr File file_of(bool half)
{
   return half ? File::Half : File::Full;
}

/// Room in the merged register file is counted in halves.
constexpr int units_of(File file)
{
   return file == File::Full ? 2 : file == File::Half ? 1 : 0;
}

constexpr int units_per_vec4 = 8;

/// Shared registers are not allocated. They hold the workgroup id, and what passes between fibers.
constexpr uint8_t workgroup_id_register = isa::reg::first_shared;
constexpr uint8_t exchange_register = workgroup_id_register + 4;

struct ValueInfo {
   File file = File::Full;
   uint8_t reg = 0;    ///< Once allocated, or from the start in File::Fixed.
   uint8_t offset = 0; ///< From the first register of `group`.
   GroupId group;      ///< None if the value may go anywhere.
   InstrId def;        ///< None for a phi and for an input.
   BlockId block;
};

/// Values that the allocator places together. Those at one offset take turns in one register.
struct Group {
   static constexpr int anywhere = -1;

   uint8_t length = 0;
   int16_t fixed_base = anywhere;
   int16_t last_base = isa::reg::first_shared; ///< The highest register that it may start at.
};

/// What the scheduler keeps accesses to in order.
enum class Memory : uint8_t {
   Global = 1 << 0, ///< Buffers and images too.
   Shared = 1 << 1,
   Private = 1 << 2,
   Arrays = 1 << 3,
   Varyings = 1 << 4, ///< A kill counts as a write: (ei) may not follow one.
   Constants = 1 << 5,
};
using Memories = FlagSet<Memory>;
HALFPIPE_FLAG_OPERATORS(Memory)

/// An instruction that stays whole until its registers are known, and then becomes none or several.
enum class Macro : uint8_t {
   None,
   ArrayBegin, ///< Defines every element of `array`, so that its registers are taken.
   ArrayEnd,   ///< Uses them, likewise.
   ArrayLoad,  ///< A move whose source counts from the first register of `array`.
   ArrayStore, ///< A move whose destination does.
   Elect,
   Vote, ///< `code` is the bany or ball.
   Ballot,
   ReadFirst,      ///< Of the fibers for which the second source holds, if there is one.
   FineDerivative, ///< Issued twice, the second time with .p.
   QuadGradients,  ///< samgq outside the stages that have it: samgp0 to samgp3.
   KillAndLeave,   ///< A kill, and a branch that takes the killed fibers to the end.
};

struct Instr {
   static constexpr unsigned max_runs = 3;

   isa::Instruction code;
   Macro macro = Macro::None;
   Memories reads;
   Memories writes;
   uint8_t num_defs = 0;
   /// The runs of the sources, and after them the address register if the instruction reads one.
   uint8_t num_uses = 0;
   std::array<uint8_t, max_runs> run_length{}; ///< For each of code.src; 0 if it names no value.
   uint32_t operands = 0;                      ///< Into Function::operands: defs, then uses.
   uint32_t array = 0;
   uint32_t line = 0;

   const isa::OpcodeInfo& info() const { return isa::info(code.opcode); }
   bool is_branch() const { return macro == Macro::None && info().has_target; }
   bool has_side_effect() const { return !writes.empty() || num_defs == 0; }
   /// Whether it is several instructions, of which the later read the sources again.
   bool writes_early() const
   {
      return macro == Macro::FineDerivative || macro == Macro::QuadGradients;
   }
   /// Whether its second source run must lie in the registers of its results.
   bool is_tied() const
   {
      return code.opcode == Opcode::brcst_active ||
             (info().atomic && code.src[2].kind != Operand::Kind::None);
   }
   bool is_varying_fetch() const
   {
      return code.opcode == Opcode::bary_f || code.opcode == Opcode::flat_b;
   }
};

/// An instruction being put together.
struct Draft : Instr {
   explicit Draft(Opcode opcode) { code.opcode = opcode; }

   Run defs;
   std::array<Run, max_runs> runs;
   Value address;
};

struct Phi {
   Value def;
   Run sources; ///< One for each predecessor; none where any value will do.
};

struct Block {
   std::vector<Phi> phis;
   std::vector<InstrId> instrs; ///< With two successors, the last is the branch.
   SmallVector<BlockId, 2> predecessors;
   SmallVector<BlockId, 2> successors; ///< Of a branch: where it goes if true, then if false.
   uint32_t loop_depth = 0;
   bool unconditional = false; ///< Every fiber runs it, exactly once.
   bool divergent = false;     ///< Its branch may part the fibers of a wave.
};

/// Registers that the hardware fills before the first instruction.
struct Input {
   enum class Kind : uint8_t { Preload, Attribute, Prefetch };

   Kind kind = Kind::Preload;
   Preload::Kind preload{};
   uint8_t location = 0;
   Prefetch prefetch;
   Run values;
   int fixed_base = Group::anywhere;
};

/// Registers that the hardware reads after the last.
struct Result {
   Output output;
   Run values;
};

/// Blocks stand in the order of the code, and only a loop's back edge goes up. No edge leads from
/// a block with two successors to one with two predecessors.
struct Function {
   IdVector<BlockId, Block> blocks;
   IdVector<InstrId, Instr> instrs;
   IdVector<Value, ValueInfo> values;
   IdVector<GroupId, Group> groups;
   std::vector<Value> operands;
   std::vector<Input> inputs;
   std::vector<Result> results; ///< Read at the end of the last block.
   std::vector<Run> arrays;
   uint32_t private_bytes = 0;
   uint32_t loops = 0;

   Block& operator[](BlockId id) { return blocks[id]; }
   const Block& operator[](BlockId id) const { return blocks[id]; }
   Instr& operator[](InstrId id) { return instrs[id]; }
   const Instr& operator[](InstrId id) const { return instrs[id]; }
   ValueInfo& operator[](Value id) { return values[id]; }
   const ValueInfo& operator[](Value id) const { return values[id]; }

   BlockId first_block() const { return BlockId(0); }
   BlockId last_block() const { return BlockId(blocks.size() - 1); }
   bool is_half(Value value) const { return values[value].file == File::Half; }

   // Adding an instruction invalidates these.
   std::span<Value> defs(const Instr& in) { return {operands.data() + in.operands, in.num_defs}; }
   std::span<const Value> defs(const Instr& in) const
   {
      return {operands.data() + in.operands, in.num_defs};
   }
   std::span<Value> uses(const Instr& in)
   {
      return {operands.data() + in.operands + in.num_defs, in.num_uses};
   }
   std::span<const Value> uses(const Instr& in) const
   {
      return {operands.data() + in.operands + in.num_defs, in.num_uses};
   }
   std::span<const Value> run(const Instr& in, unsigned source) const
   {
      return uses(in).subspan(run_start(in, source), in.run_length[source]);
   }
   static unsigned run_start(const Instr& in, unsigned source)
   {
      return (source > 0 ? in.run_length[0] : 0) + (source > 1 ? in.run_length[1] : 0);
   }
   /// The value of a0.x or a1.x that the instruction reads, or none.
   Value address(const Instr& in) const
   {
      const unsigned in_runs = run_start(in, 2) + in.run_length[2];
      return in.num_uses > in_runs ? uses(in).back() : Value();
   }

   Value add_value(File file, int fixed_register = 0)
   {
      return values.add({.file = file, .reg = static_cast<uint8_t>(fixed_register)});
   }
   /// Makes an instruction that belongs to `block`. The caller puts it in the block's list.
   InstrId add(const Draft& draft, BlockId block);
   /// Likewise a copy of an instruction with one result, which defines `def` instead.
   InstrId clone(InstrId original, Value def, BlockId block);
   /// Likewise `def = source`.
   InstrId add_move(Value def, Value source, BlockId block, uint32_t line = 0);

   /// Whether the value is a move of an immediate or a constant, which can be made anywhere.
   bool is_rematerializable(Value value) const;
   /// Which predecessor of its only successor the block is.
   unsigned edge_index(BlockId block) const
   {
      return blocks[blocks[block].successors[0]].predecessors.index_of(block);
   }
};

/// A mov that copies bits. Its source is yet to be set.
Draft move_draft(Value def, bool half);

/// Calls `visit(value)` for what the end of the block reads: phi sources, or the results.
template <typename AnyFunction, typename Visit>
void for_each_exit_use(AnyFunction& function, BlockId block, Visit visit)
{
   const auto& successors = function[block].successors;
   if (block == function.last_block()) {
      for (auto& result : function.results) {
         for (auto& value : result.values) {
            if (value)
               visit(value);
         }
      }
   } else if (successors.size() == 1 && !function[successors[0]].phis.empty()) {
      const unsigned edge = function.edge_index(block);
      for (auto& phi : function[successors[0]].phis) {
         if (phi.sources[edge])
            visit(phi.sources[edge]);
      }
   }
}

/// Calls `visit(value)` for what the start of the block defines: phis, or the inputs.
template <typename Visit>
void for_each_entry_def(const Function& function, BlockId block, Visit visit)
{
   for (const Phi& phi : function[block].phis)
      visit(phi.def);
   if (block != function.first_block())
      return;
   for (const Input& input : function.inputs) {
      for (const Value value : input.values) {
         if (value)
            visit(value);
      }
   }
}

} // namespace halfpipe::adreno
