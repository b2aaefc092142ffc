// Translates a shader into a Program. planner.cpp handles control flow, and plan_instr.cpp the
// instructions.

#pragma once

#include "execution/interpreter/program.h"

namespace halfpipe::interp {

class Planner {
public:
   Planner(Program& program, const nir::Shader& shader, const Regions& regions,
           const PipelineKey& key, Hook* hook);

   void plan_functions();

private:
   // Registers.
   Register add_registers(unsigned count);
   Register add_constant(Scalar value);
   std::optional<uint64_t> constant_in(Register reg) const;
   /// Allocates the value's registers at the first call.
   Register register_of(nir::Value value);
   // These two also track which registers outlive their loop.
   Register define(nir::Value value);
   Register use(nir::Value value);

   // Control flow.
   Step& emit(Execute execute, uint32_t detail = 0);
   void plan_list(nir::BlockId first, nir::BlockId entered_from);
   void plan_construct(nir::ConstructId id, nir::BlockId from);
   void plan_edge(nir::BlockId from, nir::BlockId to, Execute move, uint32_t construct = 0);
   void plan_call(const nir::Instr& call);

   // Instructions.
   void plan_instr(nir::Value value);
   void plan_deref(nir::Value value);
   void plan_pointer_sum(nir::Value value, Register index, unsigned index_size, uint64_t stride);
   void plan_addresses(const nir::Instr& instr);
   Address resource_address(nir::Value resource);
   Address deref_address(nir::Value deref);
   Address lowered_address(const nir::Instr& instr);

   struct RegisterInfo {
      nir::ConstructId loop; ///< The innermost one around its definition.
      std::optional<uint64_t> constant;
   };

   Program& program_;
   const nir::Shader& shader_;
   const Regions& regions_;
   const PipelineKey& key_;
   Hook* hook_;

   std::vector<RegisterInfo> registers_;
   IdVector<nir::FunctionId, Register> params_;
   IdVector<nir::ConstructId, uint8_t> closed_; ///< The loops and scopes whose end has been passed.
   IdVector<nir::ConstructId, uint32_t> loop_tops_;
   nir::FunctionId function_;
   nir::ConstructId loop_;
   uint32_t list_ = 0;
   nir::SourcePosition position_;
};

} // namespace halfpipe::interp
