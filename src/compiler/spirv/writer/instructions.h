// Writes the instructions and the phis of one shader, as control_flow.cpp comes to them.

#pragma once

#include "compiler/spirv/writer/operands.h"
#include "compiler/spirv/writer/vectorize.h"

namespace halfpipe::spirv {

class InstructionWriter {
public:
   InstructionWriter(nir::Shader& shader, const Origins& origins, Declarations& declarations,
                     Variables& variables, Code& code);

   /// Any instruction but a phi or a kill.
   void write(nir::Value value);
   uint32_t condition(nir::Value value);

   // A block's phis are written as one OpPhi for each pack.

   /// What each takes on the edge from `predecessor`. Any instruction that this needs goes before
   /// the branch.
   WordList phi_operands(nir::BlockId predecessor, nir::BlockId block);
   /// An undef for each.
   WordList undefined_phi_operands(nir::BlockId block);

   struct Edge {
      uint32_t label = 0;
      WordList operands;
   };
   /// Returns where the last edge's operand of each lies in the code.
   WordList write_phis(nir::BlockId block, std::span<const Edge> edges);

private:
   SmallVector<nir::Value, 8> phi_packs(nir::BlockId block) const;
   uint32_t pack_type(const nir::Values& members);
   void define(const nir::Values& members, uint32_t id, uint32_t type);
   void check_choice(uint32_t type) const;

   void write_operation(const nir::Values& members);
   void write_dot(nir::Value value);
   bool write_scaling(const nir::Values& members);
   uint32_t operand_of_pack(const nir::Values& members, unsigned i);
   void write_carried(nir::Value value);

   const nir::Shader& shader_;
   const Origins& origins_;
   Declarations& declarations_;
   Code& code_;
   TypeTable types_;
   const Selection selection_;
   ValueTypes value_types_;
   const Packs packs_;
   Operands operands_;
};

} // namespace halfpipe::spirv
