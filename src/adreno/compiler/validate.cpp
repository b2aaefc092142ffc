// Checks that the machine IR is well-formed SSA, before coalescing.

#include "adreno/compiler/liveness.h"
#include "adreno/compiler/passes.h"
#include "util/bit_set.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

class Validator {
public:
   explicit Validator(const Function& function) : f_(function), defined_(function.values.size()) {}

   void run();

private:
   void require(bool condition, const char* rule) const;
   void define(Value value);
   void check_one_class(std::span<const Value> vector) const;
   void check_edges() const;
   void check_instr(InstrId id);

   const Function& f_;
   BitSet defined_;
   BlockId block_;
   const Instr* instr_ = nullptr;
};

void Validator::require(bool condition, const char* rule) const
{
   if (!condition) {
      fail("internal error: in block {} of the machine IR, {}: {}\n{}", block_.index, rule,
           instr_ ? print(f_, *instr_) : "", print(f_));
   }
}

void Validator::define(Value value)
{
   require(defined_.insert(value.index), "a value is defined twice");
   require(f_[value].block == block_, "a value names another block as its own");
}

void Validator::check_one_class(std::span<const Value> vector) const
{
   std::optional<RegClass> reg_class;
   for (const Value value : vector) {
      require(!value || reg_class.value_or(f_[value].reg_class) == f_[value].reg_class,
              "widths are mixed");
      reg_class = value ? f_[value].reg_class : reg_class;
   }
}

void Validator::check_edges() const
{
   const Block& block = f_[block_];
   const bool branches = !block.instrs.empty() && f_[block.instrs.back()].is_branch();
   require(branches == (block.successors.size() == 2), "the branch and the successors disagree");
   for (const BlockId successor : block.successors) {
      require(f_[successor].predecessors.contains(block_), "an edge is known at one end only");
      require(!branches || f_[successor].phis.empty(), "a critical edge leads to a phi");
   }
   for (const Phi& phi : block.phis) {
      require(phi.sources.size() == block.predecessors.size(), "a phi lacks a source");
      ValueList all = phi.sources;
      all.push_back(phi.def);
      check_one_class(all);
   }
}

void Validator::check_instr(InstrId id)
{
   instr_ = &f_[id];
   require(!instr_->is_branch() || id == f_[block_].instrs.back(), "a branch is not last");
   for (const Value value : f_.uses(*instr_)) {
      require(!value || defined_.contains(value.index), "a value is used before it is defined");
   }
   const Value address = f_.address(*instr_);
   require(!address || f_[address].block == block_, "an address comes from another block");
   for (unsigned source = 0; source < Instr::max_sources; ++source)
      check_one_class(f_.source(*instr_, source));
   check_one_class(f_.defs(*instr_));
   for (const Value value : f_.defs(*instr_)) {
      if (value)
         define(value);
   }
   instr_ = nullptr;
}

void Validator::run()
{
   for (const BlockId block : f_.blocks.keys()) {
      block_ = block;
      check_edges();
      for_each_entry_def(f_, block, [&](Value value) { define(value); });
      for (const InstrId id : f_[block].instrs)
         check_instr(id);
   }
   block_ = f_.first_block();
   require(Liveness(f_).live_in(block_).empty(), "a definition does not dominate its uses");
}

} // namespace

void validate(const Function& function)
{
   Validator(function).run();
}

} // namespace halfpipe::adreno
