// The machine IR: Adreno instructions on scalar SSA values. docs/backend.md describes its passes.
//
// Each Instr holds the machine instruction that it will become, complete but for its registers. In
// place of a register operand it has a *vector*: one or more values that must end up in consecutive
// registers. Here the sample has a source vector of two values, and a result vector of four:
//
//    %2 = add.f %0 c[4]
//    (%3 %4 _ _) = sam (%2 %1)

#pragma once

#include "adreno/isa/instruction.h"
#include "adreno/isa/opcode_info.h"
#include "halfpipe/program.h"
#include "util/flags.h"
#include "util/id.h"
#include "util/small_vector.h"

#include <cassert>

namespace halfpipe::adreno {

using isa::Opcode;
using isa::Operand;

using Value = Id<struct MachineValueTag>;
using InstrId = Id<struct InstrTag>;
using BlockId = Id<struct MachineBlockTag>;
using WebId = Id<struct WebTag>;

using ValueList = SmallVector<Value, 4>;
/// Values in consecutive registers. An entry may be none, which leaves that register to others.
using Vector = ValueList;

enum class RegClass : uint8_t {
   Full,
   Half,
   Fixed, ///< A predicate or an address register, which the allocator does not choose.
};

constexpr RegClass class_of(bool half)
{
   return half ? RegClass::Half : RegClass::Full;
}

/// Half and full registers overlay each other, so both are counted in *register units* of 16 bits.
/// Half register n is unit n, and full register n is units 2n and 2n + 1.
constexpr int units_of(RegClass reg_class)
{
   return reg_class == RegClass::Full ? 2 : reg_class == RegClass::Half ? 1 : 0;
}

constexpr int registers_per_vec4 = 4;
constexpr int units_per_vec4 = registers_per_vec4 * units_of(RegClass::Full);

/// A wave has the shared registers once for all its invocations. Only a scalar preamble allocates
/// them. Elsewhere these hold the workgroup id, and what subgroup operations pass between
/// invocations.
constexpr uint8_t workgroup_id_register = isa::reg::first_shared;
constexpr uint8_t exchange_register = workgroup_id_register + 4;

struct ValueInfo {
   RegClass reg_class = RegClass::Full;
   uint8_t reg = 0;    ///< Set by the allocator, or from the start in RegClass::Fixed.
   uint8_t offset = 0; ///< From the first register of `web`.
   WebId web;          ///< None if the value may take any register.
   InstrId def;        ///< None for a phi and for an input.
   BlockId block;
};

/// Values that the allocator places together, each at its offset from the web's base register.
/// Values at the same offset share a register, and are never live at the same time. See webs.h.
struct Web {
   static constexpr int anywhere = -1;

   uint8_t length = 0;
   int16_t fixed_base = anywhere;
   int16_t last_base = isa::reg::first_shared; ///< The highest register that it may start at.
};

/// The kinds of memory. The scheduler keeps each write in order with all accesses of its kind.
enum class Memory : uint8_t {
   Global = 1 << 0, ///< Buffers and images too.
   Shared = 1 << 1,
   Private = 1 << 2,
   Arrays = 1 << 3,
   Varyings = 1 << 4, ///< A kill counts as a write: (ei) may not follow one.
   Constants = 1 << 5,
   /// Which invocations are active. An instruction that sees others reads it, and an exit writes
   /// it.
   Invocations = 1 << 6,
};
using Memories = FlagSet<Memory>;
HALFPIPE_FLAG_OPERATORS(Memory)

/// An instruction that stays whole until its registers are known, and then becomes none or several.
enum class Macro : uint8_t {
   None,
   ArrayBegin, ///< Defines every element of `array`, which reserves their registers.
   ArrayEnd,   ///< Uses every element, which keeps them reserved at least until here.
   ArrayLoad,  ///< A move whose source counts from the first register of `array`.
   ArrayStore, ///< A move whose destination does.
   Elect,
   Vote, ///< `code` is the bany or ball.
   Ballot,
   ReadFirst,      ///< A second source, if any, is a predicate that selects the invocations.
   FineDerivative, ///< Issued twice, the second time with .p.
   QuadGradients,  ///< samgq outside the stages that have it: samgp0 to samgp3.
   KillAndExit,    ///< A kill, and a branch that takes the killed invocations to the end.
};

struct Instr {
   static constexpr unsigned max_sources = 3;

   isa::Instruction code;
   Macro macro = Macro::None;
   Memories reads;
   Memories writes;
   /// It loads what the shader declares that it only reads, and that is not coherent. Only the
   /// invocation's own writes through another binding, or a barrier, can then change the result.
   bool reads_stable_data = false;
   uint8_t num_defs = 0;
   /// Counts the values of all sources, and after them the address register if one is read.
   uint8_t num_uses = 0;
   std::array<uint8_t, max_sources>
      source_length{}; ///< For each of code.src; 0 if it names no value.
   /// A bit for each use that a sample reads through alias.tex. Such a value may be in any
   /// register.
   uint16_t aliased = 0;
   uint32_t operands = 0; ///< Into Function::operands: defs, then uses.
   uint32_t array = 0;
   uint32_t line = 0;

   const isa::OpcodeInfo& info() const { return isa::info(code.opcode); }
   bool is_branch() const { return macro == Macro::None && info().has_target; }
   bool has_side_effect() const { return !writes.empty() || num_defs == 0; }
   /// Whether it writes a result before it has finished reading, so that no result may take the
   /// register of a source. Such a macro becomes several instructions with the same sources.
   bool writes_early() const
   {
      return macro == Macro::FineDerivative || macro == Macro::QuadGradients;
   }
   /// Whether its second source must lie in the registers of its results.
   bool is_tied() const
   {
      return code.opcode == Opcode::brcst_active ||
             (info().atomic && code.src[2].kind != Operand::Kind::None);
   }
   /// Whether its result depends on other invocations of the wave, or on which of them are active.
   bool sees_other_invocations() const
   {
      return info().needs_helpers || macro == Macro::Elect || macro == Macro::Ballot ||
             macro == Macro::ReadFirst ||
             (code.opcode >= Opcode::shfl_xor && code.opcode <= Opcode::shfl_rdown);
   }
   bool is_varying_fetch() const
   {
      return code.opcode == Opcode::bary_f || code.opcode == Opcode::flat_b;
   }
};

/// An instruction under construction. It owns its operands until Function::add() stores them.
struct Draft : Instr {
   explicit Draft(Opcode opcode) { code.opcode = opcode; }

   Vector defs;
   std::array<Vector, max_sources> sources;
   Value address;
};

struct Phi {
   Value def;
   ValueList sources; ///< One for each predecessor; none where the value is undefined.
};

struct Block {
   std::vector<Phi> phis;
   std::vector<InstrId> instrs; ///< With two successors, the last is the branch.
   SmallVector<BlockId, 2> predecessors;
   SmallVector<BlockId, 2> successors; ///< Of a branch: where it goes if true, then if false.
   uint32_t loop_depth = 0;
   bool unconditional = false; ///< Every invocation runs it, exactly once.
   bool divergent = false; ///< The invocations of a wave may take different sides of its branch.
};

/// Registers that the hardware fills before the first instruction.
struct ShaderInput {
   enum class Kind : uint8_t { Preload, Attribute, Prefetch };

   Kind kind = Kind::Preload;
   Preload::Kind preload{};
   uint8_t location = 0;
   Prefetch prefetch;
   Vector values;
   int fixed_base = Web::anywhere;
};

/// Registers that the hardware reads after the last instruction.
struct ShaderOutput {
   Output output;
   Vector values;
};

/// A component of a colour output that is the same for the whole draw, and needs no register.
struct ColorAlias {
   uint8_t component = 0; ///< 4 * attachment + component.
   Operand value;         ///< An immediate or a constant, of the output's width.
};

/// Blocks are numbered in the order of the code, so only a loop's back edge leads to a lower
/// number. There are no critical edges: a block with two successors never leads to one with two
/// predecessors.
struct Function {
   IdVector<BlockId, Block> blocks;
   IdVector<InstrId, Instr> instrs;
   IdVector<Value, ValueInfo> values;
   IdVector<WebId, Web> webs;
   std::vector<Value> operands;
   std::vector<ShaderInput> inputs;
   std::vector<ShaderOutput> outputs; ///< Read at the end of the last block.
   std::vector<ColorAlias> color_aliases;
   std::vector<Vector> arrays;
   uint32_t private_bytes = 0;
   uint32_t loops = 0;
   /// It runs on the scalar ALU, with all its values in shared registers. Only a preamble can.
   bool is_scalar = false;

   Block& operator[](BlockId id) { return blocks[id]; }
   const Block& operator[](BlockId id) const { return blocks[id]; }
   Instr& operator[](InstrId id) { return instrs[id]; }
   const Instr& operator[](InstrId id) const { return instrs[id]; }
   ValueInfo& operator[](Value id) { return values[id]; }
   const ValueInfo& operator[](Value id) const { return values[id]; }

   BlockId first_block() const { return BlockId(0); }
   BlockId last_block() const { return BlockId(blocks.size() - 1); }
   bool is_half(Value value) const { return values[value].reg_class == RegClass::Half; }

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
   std::span<const Value> source(const Instr& in, unsigned index) const
   {
      return uses(in).subspan(source_start(in, index), in.source_length[index]);
   }
   /// The same, with none in place of each value that is aliased.
   Vector source_in_place(const Instr& in, unsigned index) const;
   /// Where a source begins in uses().
   static unsigned source_start(const Instr& in, unsigned source)
   {
      return (source > 0 ? in.source_length[0] : 0) + (source > 1 ? in.source_length[1] : 0);
   }
   /// The value of a0.x or a1.x that the instruction reads, or none.
   Value address(const Instr& in) const
   {
      const unsigned in_sources = source_start(in, 2) + in.source_length[2];
      return in.num_uses > in_sources ? uses(in).back() : Value();
   }

   Value add_value(RegClass reg_class, int fixed_register = 0)
   {
      return values.add({.reg_class = reg_class, .reg = static_cast<uint8_t>(fixed_register)});
   }
   /// Makes an instruction that belongs to `block`. The caller puts it in the block's list.
   InstrId add(const Draft& draft, BlockId block);
   /// Likewise, for a copy of an instruction, which defines `defs` instead.
   InstrId clone(InstrId original, const Vector& defs, BlockId block);
   InstrId clone(InstrId original, Value def, BlockId block)
   {
      return clone(original, Vector{def}, block);
   }
   /// Likewise, for `def = source`.
   InstrId add_move(Value def, Value source, BlockId block, uint32_t line = 0);

   /// Whether the value is a move of an immediate or a constant, and so can be recomputed anywhere.
   bool is_rematerializable(Value value) const;
   /// Which predecessor of its only successor the block is.
   unsigned edge_index(BlockId block) const
   {
      assert(blocks[block].successors.size() == 1);
      return blocks[blocks[block].successors[0]].predecessors.index_of(block);
   }
};

/// A mov that copies bits. Its source is yet to be set.
Draft move_draft(Value def, bool half);

/// Calls `visit(value)` for what the end of the block uses: phi sources, or the shader's outputs.
template <typename AnyFunction, typename Visit>
void for_each_exit_use(AnyFunction& function, BlockId block, Visit visit)
{
   const auto& successors = function[block].successors;
   if (block == function.last_block()) {
      for (auto& output : function.outputs) {
         for (auto& value : output.values) {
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
   for (const ShaderInput& input : function.inputs) {
      for (const Value value : input.values) {
         if (value)
            visit(value);
      }
   }
}

} // namespace halfpipe::adreno
