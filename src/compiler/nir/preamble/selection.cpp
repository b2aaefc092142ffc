// Storing a value saves its own cost, and a share of the cost of each input that only movable
// instructions use. Candidates are taken in the order of their savings. One that turns out to be
// unread, because all that was made from it is stored as well, hands its slot to the next.

#include "compiler/nir/preamble/selection.h"

#include "compiler/nir/analysis/frequency.h"
#include "compiler/nir/control_flow.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

/// Each round costs a walk of the shader, and frees fewer slots than the last.
constexpr unsigned max_rounds = 4;

unsigned count(SlotForms forms)
{
   return std::popcount(forms.bits);
}

bool fits_slot(const Instr& instr)
{
   return instr.num_components == 1 && instr.op != Op::descriptor &&
          (instr.bit_size == 1 || instr.bit_size == 16 || instr.bit_size == 32);
}

class Selector {
public:
   Selector(const Shader& shader, const Nesting& nesting, const MovableValues& movable,
            const PreambleTarget& target)
      : shader_(shader), nesting_(nesting), movable_(movable), target_(target),
        facts_(shader.num_values())
   {
   }

   Selection select(uint32_t max_slots);

private:
   struct Facts {
      float work = 0; ///< What the body is spared if it need not compute the value.
      uint32_t uses = 0;
      uint16_t read_cost = 0;
      bool read_by_body = false;
      SlotForms forms; ///< Of all its uses.
   };
   struct Candidate {
      Value value;
      float saving = 0;
   };

   void note_uses();
   void note_body_read(const Instr& user, unsigned source);
   void add_up_work();
   unsigned cost_of_test(Value boolean) const;
   std::vector<Candidate> rank_candidates();
   void find_reads(Selection& selection) const;

   const Shader& shader_;
   const Nesting& nesting_;
   const MovableValues& movable_;
   const PreambleTarget& target_;
   IdVector<Value, Facts> facts_;
};

void Selector::note_body_read(const Instr& user, unsigned source)
{
   const Value value = user.source(source);
   if (!shader_[value].block || !movable_.contains(value))
      return;
   Facts& facts = facts_[value];
   facts.read_by_body = true;
   if (shader_[value].bit_size != 1)
      facts.read_cost =
         std::max<unsigned>(facts.read_cost, target_.read_cost(shader_, user, source));
}

void Selector::note_uses()
{
   const auto note = [&](Value value) {
      const Instr& user = shader_[value];
      for (unsigned i = 0; i < user.num_sources; ++i) {
         Facts& facts = facts_[user.source(i)];
         ++facts.uses;
         facts.forms |= slot_form(shader_, user, i);
         if (!movable_.contains(value))
            note_body_read(user, i);
      }
   };
   for (const BlockId block : nesting_.order()) {
      std::ranges::for_each(shader_[block].phis, note);
      std::ranges::for_each(shader_[block].instrs, note);
      if (const Construct* branch = entered_if(shader_, block)) {
         Facts& facts = facts_[branch->condition];
         ++facts.uses;
         facts.forms |= SlotForm::Bits;
         facts.read_by_body = true;
      }
   }
}

void Selector::add_up_work()
{
   for (const Value value : movable_.in_order()) {
      const Instr& instr = shader_[value];
      auto work = static_cast<float>(target_.cost(shader_, instr));
      for (const Value source : instr.sources()) {
         const Facts& input = facts_[source];
         if (!input.read_by_body || !fits_slot(shader_[source]))
            work += input.work / static_cast<float>(input.uses);
      }
      facts_[value].work = work;
   }
}

/// What it costs to turn a slot back into a boolean.
unsigned Selector::cost_of_test(Value boolean) const
{
   Value operands[] = {boolean, boolean};
   return target_.cost(
      shader_,
      {.op = Op::ine, .bit_size = 1, .num_components = 1, .num_sources = 2, .operands = operands});
}

std::vector<Selector::Candidate> Selector::rank_candidates()
{
   const Frequencies frequencies = estimate_frequencies(shader_, nesting_);
   const std::vector<Value>& order = movable_.in_order();
   std::vector<Candidate> candidates;
   for (size_t position = order.size(); position-- > 0;) {
      const Value value = order[position];
      const Instr& instr = shader_[value];
      const Facts& facts = facts_[value];
      // A value with one movable use is never better than that use.
      if (!facts.read_by_body && facts.uses < 2)
         continue;

      const unsigned read_cost = instr.bit_size == 1 ? cost_of_test(value) : facts.read_cost;
      const float saving = facts.work - static_cast<float>(read_cost);
      if (saving > 0 && fits_slot(instr)) {
         const auto runs = static_cast<float>(frequencies[instr.block]);
         candidates.push_back({value, saving * runs / static_cast<float>(count(facts.forms))});
      } else if (facts.read_by_body) {
         for (unsigned i = 0; i < instr.num_sources; ++i)
            note_body_read(instr, i);
      }
   }
   std::ranges::stable_sort(candidates, std::greater(), &Candidate::saving);
   return candidates;
}

void Selector::find_reads(Selection& selection) const
{
   auto& read = selection.read;
   read = IdVector<Value, SlotForms>(shader_.num_values());
   selection.emptied.clear();
   const auto read_sources = [&](Value value) {
      const Instr& user = shader_[value];
      for (unsigned i = 0; i < user.num_sources; ++i)
         read[user.source(i)] |= slot_form(shader_, user, i);
   };
   // Only these can read backwards, round a loop.
   for (const BlockId block : nesting_.order()) {
      for (const Value phi : shader_[block].phis) {
         if (!movable_.contains(phi))
            read_sources(phi);
      }
   }

   // Returns whether the value leaves anything in its block.
   const auto visit = [&](Value value) {
      if (movable_.contains(value) && read[value].empty())
         return false;
      if (!selection.stored.contains(value.index))
         read_sources(value);
      return true;
   };
   uint32_t first_busy = UINT32_MAX; // Of the blocks that have been walked, and have work left.
   for (uint32_t position = nesting_.order().size(); position-- > 0;) {
      const BlockId id = nesting_.order()[position];
      const Block& block = shader_[id];
      if (const Construct* branch = entered_if(shader_, id)) {
         if (first_busy < nesting_.position(branch->after) || !movable_.contains(branch->condition))
            read[branch->condition] |= SlotForm::Bits;
         else
            selection.emptied.push_back(block.exit.construct);
      }

      bool busy = block.exit.kind != Exit::Kind::Enter &&
                  block.exit != Exit{Exit::Kind::Break, nesting_.parent(id)};
      for (size_t i = block.instrs.size(); i-- > 0;)
         busy |= visit(block.instrs[i]);
      bool joins = false;
      for (const Value phi : block.phis) {
         busy |= visit(phi);
         joins |= !movable_.contains(phi) ||
                  (!read[phi].empty() && !selection.stored.contains(phi.index));
      }
      if (busy)
         first_busy = std::min(first_busy, position - joins);
   }
}

Selection Selector::select(uint32_t max_slots)
{
   note_uses();
   add_up_work();
   std::vector<Candidate> waiting = rank_candidates();

   Selection selection{.stored = BitSet(shader_.num_values())};
   std::vector<Value> taken;
   for (unsigned round = 0; round < max_rounds && !waiting.empty(); ++round) {
      const size_t taken_before = taken.size();
      std::erase_if(waiting, [&](const Candidate& candidate) {
         const unsigned slots = count(facts_[candidate.value].forms);
         if (selection.slots + slots > max_slots)
            return false;
         selection.slots += slots;
         selection.stored.insert(candidate.value.index);
         taken.push_back(candidate.value);
         return true;
      });
      if (taken.size() == taken_before)
         break;

      find_reads(selection);
      selection.slots = 0;
      for (const Value value : taken)
         selection.slots += count(selection.read[value]);
      std::erase_if(waiting, [&](const Candidate& c) { return selection.read[c.value].empty(); });
   }
   for (const Value value : taken) {
      if (selection.read[value].empty())
         selection.stored.erase(value.index);
   }
   return selection;
}

} // namespace

SlotForm slot_form(const Shader& shader, const Instr& user, unsigned source)
{
   const bool as_half_float = user.is_alu() &&
                              user.info().sources[source].base == BaseType::Float &&
                              shader[user.source(source)].bit_size == 16;
   return as_half_float ? SlotForm::Float : SlotForm::Bits;
}

Selection select_values(const Shader& shader, const Nesting& nesting, const MovableValues& movable,
                        const PreambleTarget& target, uint32_t max_slots)
{
   return Selector(shader, nesting, movable, target).select(max_slots);
}

} // namespace halfpipe::nir
