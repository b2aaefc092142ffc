// Checks the allocation by symbolic execution: it tracks which value each register unit holds, and
// requires every use to find its value there. Where paths join, a unit keeps a value only if it
// holds that value on all of them.
//
// The checker shares nothing with the allocator, not even liveness, so that they share no mistake.

#include "adreno/compiler/passes.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

/// The value that each register unit holds.
using Contents = std::array<Value, 2 * isa::reg::discard>;

class Checker {
public:
   explicit Checker(const Function& function) : f_(function), exits_(function.blocks.size()) {}

   void run();

private:
   std::span<Value> units_holding(Value value);
   void write(Value value) { std::ranges::fill(units_holding(value), value); }
   void read(Value value);
   void check_vector(std::span<const Value> vector);
   void check_instr(const Instr& instr);
   void enter(BlockId block);
   void walk(BlockId block);
   void require(bool condition, Value value, const char* complaint) const;

   const Function& f_;
   IdVector<BlockId, std::optional<Contents>> exits_;
   Contents contents_;
   bool at_fixed_point_ = false; ///< Until then, `exits_` is incomplete and nothing is reported.
};

void Checker::require(bool condition, Value value, const char* complaint) const
{
   if (!condition && at_fixed_point_) {
      fail("internal error: register allocation gave %{} register {}, {}\n{}", value.index,
           f_[value].reg, complaint, print(f_));
   }
}

std::span<Value> Checker::units_holding(Value value)
{
   const size_t size = f_.is_half(value) ? 1 : 2;
   require(f_[value].reg_class == RegClass::Fixed || f_[value].reg < isa::reg::first_shared, value,
           "which is outside the file");
   return std::span(contents_).subspan(f_[value].reg * size, size);
}

void Checker::read(Value value)
{
   require(std::ranges::count(units_holding(value), value) == std::ssize(units_holding(value)),
           value, "which holds something else when it is read");
}

void Checker::check_vector(std::span<const Value> vector)
{
   std::optional<int> base;
   for (int i = 0; i < std::ssize(vector); ++i) {
      if (!vector[i])
         continue;
      const int own = f_[vector[i]].reg - i;
      require(own >= 0 && base.value_or(own) == own, vector[i],
              "which is out of line with its vector");
      base = own;
   }
}

void Checker::check_instr(const Instr& instr)
{
   const auto read_sources = [&] {
      for (const Value value : f_.uses(instr)) {
         if (value)
            read(value);
      }
   };
   read_sources();
   for (unsigned source = 0; source < Instr::max_sources; ++source)
      check_vector(f_.source_in_place(instr, source));
   check_vector(f_.defs(instr));
   if (instr.is_tied()) {
      const Value data = f_.source(instr, 1).back();
      require(f_[data].reg == f_[f_.defs(instr).back()].reg, data,
              "which is not tied to the result");
   }
   for (const Value value : f_.defs(instr)) {
      if (value)
         write(value);
   }
   if (instr.writes_early())
      read_sources();
}

void Checker::enter(BlockId block)
{
   contents_ = {};
   bool first = true;
   for (const BlockId predecessor : f_[block].predecessors) {
      if (!exits_[predecessor])
         continue;
      const Contents& incoming = *exits_[predecessor];
      for (size_t unit = 0; unit < contents_.size(); ++unit)
         contents_[unit] = first || contents_[unit] == incoming[unit] ? incoming[unit] : Value();
      first = false;
   }
   for (const Phi& phi : f_[block].phis) {
      for (const Value source : phi.sources)
         require(!source || f_[source].reg == f_[phi.def].reg, source, "but its phi another");
   }
   for (const ShaderInput& input : f_.inputs)
      check_vector(input.values);
   for_each_entry_def(f_, block, [&](Value value) { write(value); });
   for_each_entry_def(f_, block, [&](Value value) { read(value); });
}

void Checker::walk(BlockId block)
{
   enter(block);
   for (const InstrId id : f_[block].instrs)
      check_instr(f_[id]);
   for_each_exit_use(f_, block, [&](Value value) { read(value); });
}

void Checker::run()
{
   for (bool changed = true; std::exchange(changed, false);) {
      for (const BlockId block : f_.blocks.keys()) {
         walk(block);
         changed |= std::exchange(exits_[block], contents_) != contents_;
      }
   }
   at_fixed_point_ = true;
   for (const BlockId block : f_.blocks.keys()) {
      // After an endless loop, nothing leads to the end and no register holds anything there.
      if (block.index == 0 || !f_[block].predecessors.empty())
         walk(block);
   }
   for (const ShaderOutput& output : f_.outputs)
      check_vector(output.values);
}

} // namespace

void check_allocation(const Function& function)
{
   Checker(function).run();
}

} // namespace halfpipe::adreno
