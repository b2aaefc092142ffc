#include "adreno/compiler/critical_paths.h"

#include "adreno/compiler/delays.h"

#include <algorithm>

namespace halfpipe::adreno {

int CriticalPaths::distance(size_t def_position, const Instr& user, unsigned use) const
{
   const Instr& def = f_[instrs_[def_position]];
   if (def.info().wait != isa::Wait::None)
      return 1 + delays_.sync_latency(def.code.opcode, def.num_defs);
   const bool is_third = user.source_length[2] && use == Function::source_start(user, 2);
   return 1 + delays_.slots(user.info(), is_third ? 2 : 0,
                            f_[f_.uses(user)[use]].reg_class != RegClass::Fixed);
}

int CriticalPaths::earliest(const Instr& instr) const
{
   int cycle = 0;
   for (unsigned use = 0; use < instr.num_uses; ++use) {
      if (const uint32_t def_position = position_of(f_.uses(instr)[use]); def_position != elsewhere)
         cycle = std::max(cycle, depth_[def_position] + distance(def_position, instr, use));
   }
   return cycle;
}

int CriticalPaths::arrival(Value value) const
{
   const uint32_t def_position = position_of(value);
   if (def_position == elsewhere)
      return 0;
   const Instr& def = f_[instrs_[def_position]];
   return depth_[def_position] + 1 +
          (def.info().wait == isa::Wait::None
              ? delays_.forwarded()
              : delays_.sync_latency(def.code.opcode, def.num_defs));
}

void CriticalPaths::add(InstrId instr)
{
   positions_.at_or_grow(instr) = instrs_.size();
   depth_.push_back(earliest(f_[instr]));
   instrs_.push_back(instr);
}

void CriticalPaths::measure(BlockId block)
{
   block_ = block;
   instrs_.clear();
   depth_.clear();
   positions_.resize(std::max(positions_.size(), f_.instrs.size()));
   for (const InstrId instr : f_[block].instrs)
      add(instr);

   height_.assign(instrs_.size(), 1);
   length_ = 0;
   for (size_t position = instrs_.size(); position--;) {
      const Instr& instr = f_[instrs_[position]];
      length_ = std::max(length_, height_[position]);
      for (unsigned use = 0; use < instr.num_uses; ++use) {
         if (const uint32_t def_position = position_of(f_.uses(instr)[use]);
             def_position != elsewhere) {
            height_[def_position] = std::max(
               height_[def_position], height_[position] + distance(def_position, instr, use));
         }
      }
   }
}

} // namespace halfpipe::adreno
