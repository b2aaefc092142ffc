// Builds a Program. planner.cpp lays out control flow, and plan_instr.cpp the instructions.

#pragma once

#include "execution/interpreter/program.h"

namespace halfpipe::interp {

class Planner {
public:
   Planner(Program& program, const nir::Shader& shader, const Regions& regions,
           const PipelineKey& key, Hook* hook);

   void plan_functions();

private:
   // Slots.
   Slot add_slots(unsigned count);
   Slot add_constant(Scalar value);
   std::optional<uint64_t> constant_in(Slot slot) const;
   /// Allocates the slots of a value the first time.
   Slot slot_of(nir::Value value);
   Slot define(nir::Value value);
   Slot use(nir::Value value);

   // Control flow.
   Step& emit(Execute execute, uint32_t detail = 0);
   void plan_list(nir::BlockId first, nir::BlockId entered_from);
   void plan_construct(nir::ConstructId id, nir::BlockId from);
   void plan_edge(nir::BlockId from, nir::BlockId to, Execute move, uint32_t construct = 0);
   void plan_call(const nir::Instr& call);

   // Instructions.
   void plan_instr(nir::Value value);
   void plan_deref(nir::Value value);
   void plan_pointer_sum(nir::Value value, Slot index, unsigned index_size, uint64_t stride);
   void plan_addresses(const nir::Instr& instr);
   Address resource_address(nir::Value resource);
   Address deref_address(nir::Value deref);
   Address lowered_address(const nir::Instr& instr);

   struct SlotInfo {
      nir::ConstructId loop; ///< The innermost one that writes it.
      std::optional<uint64_t> constant;
   };

   Program& program_;
   const nir::Shader& shader_;
   const Regions& regions_;
   const PipelineKey& key_;
   Hook* hook_;

   std::vector<SlotInfo> slots_;
   IdVector<nir::FunctionId, Slot> params_;
   IdVector<nir::ConstructId, uint8_t> closed_; ///< Loops that lie wholly before the cursor.
   IdVector<nir::ConstructId, uint32_t> loop_tops_;
   nir::FunctionId function_;
   nir::ConstructId loop_;
   uint32_t list_ = 0;
   nir::SourcePosition position_;
};

} // namespace halfpipe::interp
