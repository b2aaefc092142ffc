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

/// Calls `visit(def_position, distance)` for each source that the block defines.
template <typename Visit>
void CriticalPaths::for_each_source(const Instr& instr, Visit visit) const
{
   for (unsigned use = 0; use < instr.num_uses; ++use) {
      if (const uint32_t def_position = position_of(f_.uses(instr)[use]); def_position != elsewhere)
         visit(def_position, distance(def_position, instr, use));
   }
}

int CriticalPaths::earliest(const Instr& instr) const
{
   int cycle = 0;
   for_each_source(
      instr, [&](uint32_t def, int cycles) { cycle = std::max(cycle, depth_[def] + cycles); });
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
   instrs_ = f_[block].instrs;
   positions_.resize(std::max(positions_.size(), f_.instrs.size()));
   depth_.assign(instrs_.size(), 0);
   edges_.clear();
   for (uint32_t user = 0; user < instrs_.size(); ++user) {
      positions_[instrs_[user]] = user;
      for_each_source(f_[instrs_[user]], [&](uint32_t def, int cycles) {
         depth_[user] = std::max(depth_[user], depth_[def] + cycles);
         edges_.push_back({def, user, cycles});
      });
   }

   height_.assign(instrs_.size(), 1);
   length_ = instrs_.empty() ? 0 : 1;
   for (size_t i = edges_.size(); i--;) {
      const auto [def, user, cycles] = edges_[i];
      height_[def] = std::max(height_[def], height_[user] + cycles);
      length_ = std::max(length_, height_[def]);
   }
}

} // namespace halfpipe::adreno
