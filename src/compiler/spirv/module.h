// The index that one pass over a module's words makes: where each id, function and block is. The
// rest of the reader works from it on demand, so what an entry point does not reach costs no more.

#pragma once

#include "compiler/spirv/instruction.h"
#include "util/error.h"

#include <span>
#include <vector>

namespace halfpipe::spirv {

class Module {
public:
   struct Block {
      uint32_t label = 0;
      Instructions phis; ///< Up to the last phi, with any other instructions among them.
      Instructions body; ///< All between the label and the terminator.
      Instruction merge; ///< May be none.
      Instruction terminator;
   };

   struct Function {
      Instruction declaration;
      Instructions parameters;
      uint32_t first_block = 0;
      uint32_t num_blocks = 0; ///< 0 if it is imported.
   };

   enum class Extent : uint8_t {
      Whole,
      Declarations, ///< Up to the first function, but all of a kernel, whose arguments follow that.
      EntryPoints,  ///< Up to the names and decorations, which follow the entry points.
   };

   /// Checks the header, the instructions' lengths and the order of functions and blocks. The words
   /// must outlive the module.
   explicit Module(std::span<const uint32_t> words, Extent extent = Extent::Whole);

   Instructions declarations; ///< All that comes before the first function.
   std::vector<Instruction> capabilities;
   std::vector<Instruction> entry_points;
   std::vector<Instruction> execution_modes;
   std::vector<Instruction> variables; ///< Those outside functions.
   std::vector<Instruction> constant_samplers;
   std::vector<Function> functions;
   std::vector<Block> blocks;
   spv::AddressingModel addressing = spv::AddressingModel::Logical;
   spv::MemoryModel memory_model = spv::MemoryModel::GLSL450;
   uint32_t workgroup_size_id = 0; ///< What is decorated as that built-in, if anything.

   bool has_precise_results = false; ///< Something is decorated NoContraction.

   bool is_kernel() const { return memory_model == spv::MemoryModel::OpenCL; }
   uint32_t version() const;
   bool has_capability(spv::Capability capability) const;
   uint32_t id_bound() const { return slots_.size(); }

   /// Tools that remap a module leave most ids unused, so tables are indexed by slot instead. All
   /// the ids that the module never names have slot 0.
   uint32_t num_slots() const { return records_.size(); }
   uint32_t slot(uint32_t id) const
   {
      if (id >= slots_.size()) [[unlikely]]
         reject_id(id);
      return slots_[id];
   }

   Instruction definition(uint32_t id) const;
   /// The same, for an id that only `expected` may define.
   Instruction definition(uint32_t id, spv::Op expected) const;
   /// Whether it is defined outside all functions.
   bool is_global(uint32_t id) const { return record(id).is_global; }
   uint32_t function_index(uint32_t id) const;
   uint32_t block_index(uint32_t label) const;
   std::string_view name(uint32_t id) const;

   /// Calls `visit(instruction)` for the id's decorations, those of its groups included. The
   /// instruction lacks its target, so operand 0 is the kind.
   template <typename Visit>
   void for_each_decoration(uint32_t id, Visit visit) const
   {
      for (uint32_t i = record(id).decorations; i; i = decorations_[i].next)
         visit(decorations_[i].instruction);
   }

   /// Likewise calls `visit(member, instruction)`. Of an OpMemberName, operand 0 is the string.
   template <typename Visit>
   void for_each_member_decoration(uint32_t id, Visit visit) const
   {
      for (uint32_t i = record(id).member_decorations; i; i = decorations_[i].next)
         visit(decorations_[i].number, decorations_[i].instruction);
   }

   /// Throws `error` again, with the word offset and the opcode of `at` in front.
   [[noreturn]] void rethrow(const Error& error, Instruction at, const std::string& file = {},
                             unsigned line = 0) const;

private:
   /// Positions are word offsets, and 0 for none.
   struct Record {
      uint32_t definition : 31 = 0;
      uint32_t is_global : 1 = 0;
      uint32_t name = 0;
      uint32_t decorations = 0;
      uint32_t member_decorations = 0;
      uint32_t index = 0; ///< Into `functions` or `blocks`.
   };
   struct Decoration {
      Instruction instruction;
      uint32_t number = 0; ///< The member's index, or for an id the length of the list from here.
      uint32_t next = 0;
   };
   enum class Place : uint8_t { Global, Parameters, InBlock, BetweenBlocks };

   const Record& record(uint32_t id) const { return records_[slot(id)]; }
   /// Gives the id a slot if it has none, which moves the other records.
   Record& claim(uint32_t id);
   [[noreturn]] void reject_id(uint32_t id) const;
   uint32_t offset(Instruction instruction) const { return instruction.begin() - words_.data(); }

   void check_header() const;
   bool lies_past(Extent extent, spv::Op op) const;
   void index(Instruction instruction);
   void index_global(Instruction instruction);
   void index_in_block(Instruction instruction);
   void index_between_blocks(Instruction instruction);
   void decorate(uint32_t id, Instruction decoration);
   void decorate_member(uint32_t id, uint32_t member, Instruction decoration);
   void apply_group(Instruction instruction);
   void prepend(uint32_t& list, Instruction decoration, uint32_t number);

   std::span<const uint32_t> words_;
   std::vector<uint32_t> slots_;         ///< By id.
   std::vector<Record> records_;         ///< By slot.
   std::vector<Decoration> decorations_; ///< Linked lists, which end at element 0.
   Place place_ = Place::Global;
};

} // namespace halfpipe::spirv
