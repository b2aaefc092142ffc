#include "adreno/compiler/paths.h"

#include "adreno/compiler/delays.h"

#include <algorithm>

namespace halfpipe::adreno {

int Paths::distance(size_t producer, const Instr& reader, unsigned use) const
{
   const Instr& def = f_[instrs_[producer]];
   if (def.info().wait != isa::Wait::None)
      return 1 + flag_latency(def.code.opcode, def.num_defs, stage_);
   const bool is_third = reader.run_length[2] && use == Function::run_start(reader, 2);
   return 1 + delay_slots(reader.info(), is_third ? 2 : 0,
                          f_[f_.uses(reader)[use]].file != File::Fixed);
}

int Paths::earliest(const Instr& instr) const
{
   int cycle = 0;
   for (unsigned use = 0; use < instr.num_uses; ++use) {
      if (const uint32_t producer = place_of(f_.uses(instr)[use]); producer != elsewhere)
         cycle = std::max(cycle, depth_[producer] + distance(producer, instr, use));
   }
   return cycle;
}

int Paths::arrival(Value value) const
{
   const uint32_t producer = place_of(value);
   if (producer == elsewhere)
      return 0;
   const Instr& def = f_[instrs_[producer]];
   return depth_[producer] + 1 +
          (def.info().wait == isa::Wait::None
              ? forwarded_delay
              : flag_latency(def.code.opcode, def.num_defs, stage_));
}

void Paths::add(InstrId instr)
{
   places_.at_or_grow(instr) = instrs_.size();
   depth_.push_back(earliest(f_[instr]));
   instrs_.push_back(instr);
}

void Paths::measure(BlockId block)
{
   block_ = block;
   instrs_.clear();
   depth_.clear();
   places_.resize(std::max(places_.size(), f_.instrs.size()));
   for (const InstrId instr : f_[block].instrs)
      add(instr);

   height_.assign(instrs_.size(), 1);
   length_ = 0;
   for (size_t place = instrs_.size(); place--;) {
      const Instr& instr = f_[instrs_[place]];
      length_ = std::max(length_, height_[place]);
      for (unsigned use = 0; use < instr.num_uses; ++use) {
         if (const uint32_t producer = place_of(f_.uses(instr)[use]); producer != elsewhere) {
            height_[producer] =
               std::max(height_[producer], height_[place] + distance(producer, instr, use));
         }
      }
   }
}

} // namespace halfpipe::adreno
