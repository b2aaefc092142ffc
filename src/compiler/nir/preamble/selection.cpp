#include "compiler/nir/preamble/selection.h"

#include "compiler/nir/analysis/frequency.h"
#include "compiler/nir/control_flow.h"

#include <algorithm>
#include <bit>
#include <cassert>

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
      float work = 0;
      uint32_t uses = 0;
      uint16_t read_cost = 0;    ///< The highest among its uses in the body.
      bool used_by_body = false; ///< By an instruction that will stay there.
      SlotForms forms;           ///< Those that its uses need.
   };
   struct Candidate {
      Value value;
      float saving = 0;
   };

   void note_uses();
   void note_body_use(const Instr& user, unsigned source);
   void add_up_work();
   unsigned cost_of_test(Value boolean) const;
   std::vector<Candidate> rank_candidates();
   void find_body_uses(Selection& selection) const;

   const Shader& shader_;
   const Nesting& nesting_;
   const MovableValues& movable_;
   const PreambleTarget& target_;
   IdVector<Value, Facts> facts_;
};

void Selector::note_body_use(const Instr& user, unsigned source)
{
   const Value value = user.source(source);
   if (!shader_[value].block || !movable_.contains(value))
      return;
   Facts& facts = facts_[value];
   facts.used_by_body = true;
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
            note_body_use(user, i);
      }
   };
   for (const BlockId block : nesting_.order()) {
      std::ranges::for_each(shader_[block].phis, note);
      std::ranges::for_each(shader_[block].instrs, note);
      if (const Construct* branch = entered_if(shader_, block)) {
         Facts& facts = facts_[branch->condition];
         ++facts.uses;
         facts.forms |= SlotForm::Bits;
         facts.used_by_body = true;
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
         if (!input.used_by_body || !fits_slot(shader_[source]))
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

/// Goes backwards. A value that the body uses but that is not worth a slot stays in the body, which
/// makes its own sources candidates.
std::vector<Selector::Candidate> Selector::rank_candidates()
{
   const Frequencies frequencies = estimate_frequencies(shader_, nesting_);
   const std::vector<Value>& order = movable_.in_order();
   std::vector<Candidate> candidates;
   for (size_t position = order.size(); position-- > 0;) {
      const Value value = order[position];
      const Instr& instr = shader_[value];
      const Facts& facts = facts_[value];
      // If a value's only use is movable, storing that use saves at least as much.
      if (!facts.used_by_body && facts.uses < 2)
         continue;

      const unsigned read_cost = instr.bit_size == 1 ? cost_of_test(value) : facts.read_cost;
      const float saving = facts.work - static_cast<float>(read_cost);
      if (saving > 0 && fits_slot(instr)) {
         const auto runs = static_cast<float>(frequencies[instr.block]);
         candidates.push_back({value, saving * runs / static_cast<float>(count(facts.forms))});
      } else if (facts.used_by_body) {
         for (unsigned i = 0; i < instr.num_sources; ++i)
            note_body_use(instr, i);
      }
   }
   std::ranges::stable_sort(candidates, std::greater(), &Candidate::saving);
   return candidates;
}

/// Works out what would be left of the body with the values stored so far. Like dead code
/// elimination, it walks backwards from the instructions that cannot move.
void Selector::find_body_uses(Selection& selection) const
{
   auto& used = selection.used;
   used = IdVector<Value, SlotForms>(shader_.num_values());
   selection.emptied.clear();
   const auto use_sources = [&](Value value) {
      const Instr& user = shader_[value];
      for (unsigned i = 0; i < user.num_sources; ++i)
         used[user.source(i)] |= slot_form(shader_, user, i);
   };
   // A loop's phi uses a value from later in the program, so the walk would reach it too late.
   for (const BlockId block : nesting_.order()) {
      for (const Value phi : shader_[block].phis) {
         if (!movable_.contains(phi))
            use_sources(phi);
      }
   }

   // Returns whether the value leaves anything in its block.
   const auto visit = [&](Value value) {
      if (movable_.contains(value) && used[value].empty())
         return false;
      if (!selection.stored.contains(value.index))
         use_sources(value);
      return true;
   };
   uint32_t first_with_work = UINT32_MAX; // The earliest block so far that is not left empty.
   for (uint32_t position = nesting_.order().size(); position-- > 0;) {
      const BlockId id = nesting_.order()[position];
      const Block& block = shader_[id];
      if (const Construct* branch = entered_if(shader_, id)) {
         if (first_with_work < nesting_.position(branch->after) ||
             !movable_.contains(branch->condition))
            used[branch->condition] |= SlotForm::Bits;
         else
            selection.emptied.push_back(block.exit.construct);
      }

      bool has_work = block.exit.kind != Exit::Kind::Enter &&
                      block.exit != Exit{Exit::Kind::Break, nesting_.parent(id)};
      for (size_t i = block.instrs.size(); i-- > 0;)
         has_work |= visit(block.instrs[i]);
      bool has_real_phi = false;
      for (const Value phi : block.phis) {
         has_work |= visit(phi);
         has_real_phi |= !movable_.contains(phi) ||
                         (!used[phi].empty() && !selection.stored.contains(phi.index));
      }
      // A phi that stays needs the if before this block, so it counts as work inside that if.
      if (has_work)
         first_with_work = std::min(first_with_work, position - has_real_phi);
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

      find_body_uses(selection);
      selection.slots = 0;
      for (const Value value : taken)
         selection.slots += count(selection.used[value]);
      std::erase_if(waiting, [&](const Candidate& c) { return selection.used[c.value].empty(); });
   }
   for (const Value value : taken) {
      if (selection.used[value].empty())
         selection.stored.erase(value.index);
   }
   assert(selection.slots <= max_slots);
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
