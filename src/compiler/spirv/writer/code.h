// The words of the function that is being written.

#pragma once

#include "compiler/nir/analysis/dominance.h"
#include "compiler/spirv/writer/declarations.h"

namespace halfpipe::spirv {

enum class SourceLines : uint8_t { Dropped, Kept };

class Code {
public:
   Code(const nir::Shader& shader, Declarations& declarations, SourceLines lines)
      : shader_(shader), declarations_(declarations), dominance_(shader), lines_(lines)
   {
   }

   Words words;

   /// The block of the IR that is being written. It may take several labels, or share one.
   void enter(nir::BlockId block) { block_ = block; }
   void start_label(uint32_t label);
   uint32_t label() const { return label_; }
   /// Of the instructions that follow.
   void set_position(nir::SourcePosition position);

   void statement(spv::Op op, std::initializer_list<uint32_t> operands)
   {
      append(words, op, operands);
   }
   /// Returns the id of the result.
   uint32_t value(spv::Op op, uint32_t type, WordSpan operands);

   /// The same for an instruction that only moves data about, unless an equal one dominates it.
   uint32_t shared_value(spv::Op op, uint32_t type, WordSpan operands);
   /// Or unless there is one after the same label. A sampled image may not be used further away.
   uint32_t nearby_value(spv::Op op, uint32_t type, WordSpan operands);

private:
   struct Known {
      uint32_t id = 0;
      nir::BlockId block;
      uint32_t label = 0;
   };

   const nir::Shader& shader_;
   Declarations& declarations_;
   const nir::Dominance dominance_;
   const SourceLines lines_;
   nir::BlockId block_;
   uint32_t label_ = 0;
   nir::SourcePosition position_;
   std::unordered_map<InstructionKey, Known, InstructionKey::Hash> known_;
};

} // namespace halfpipe::spirv
