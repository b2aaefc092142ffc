#include "adreno/compiler/mir.h"

namespace halfpipe::adreno {

InstrId Function::add(const Draft& draft, BlockId block)
{
   const InstrId id = instrs.add(draft);
   Instr& instr = instrs[id];
   instr.operands = operands.size();
   instr.num_defs = draft.defs.size();
   for (const Value def : draft.defs) {
      operands.push_back(def);
      if (def) {
         values[def].def = id;
         values[def].block = block;
      }
   }
   for (unsigned i = 0; i < Instr::max_sources; ++i) {
      instr.source_length[i] = draft.sources[i].size();
      for (const Value use : draft.sources[i])
         operands.push_back(use);
   }
   if (draft.address)
      operands.push_back(draft.address);
   instr.num_uses = operands.size() - instr.operands - instr.num_defs;
   return id;
}

InstrId Function::clone(InstrId original, const Vector& defs, BlockId block)
{
   const InstrId id = instrs.add(Instr(instrs[original]));
   Instr& copy = instrs[id];
   assert(copy.num_defs == defs.size());
   const uint32_t first_use = std::exchange(copy.operands, operands.size()) + copy.num_defs;
   for (const Value def : defs) {
      operands.push_back(def);
      if (def) {
         values[def].def = id;
         values[def].block = block;
      }
   }
   for (uint32_t i = 0; i < copy.num_uses; ++i)
      operands.push_back(Value(operands[first_use + i]));
   return id;
}

InstrId Function::add_move(Value def, Value source, BlockId block, uint32_t line)
{
   Draft draft = move_draft(def, is_half(def));
   draft.sources[0] = {source};
   draft.line = line;
   return add(draft, block);
}

Vector Function::source_in_place(const Instr& in, unsigned index) const
{
   Vector vector(source(in, index));
   for (uint32_t i = 0; i < vector.size(); ++i) {
      if (in.aliased >> (source_start(in, index) + i) & 1)
         vector[i] = {};
   }
   return vector;
}

bool Function::is_rematerializable(Value value) const
{
   if (!values[value].def)
      return false;
   const Instr& def = instrs[values[value].def];
   return def.code.opcode == Opcode::mov && def.macro == Macro::None && def.num_uses == 0;
}

Draft move_draft(Value def, bool half)
{
   Draft draft(Opcode::mov);
   draft.code.type = draft.code.src_type = half ? isa::Type::U16 : isa::Type::U32;
   if (def)
      draft.defs = {def};
   return draft;
}

} // namespace halfpipe::adreno
