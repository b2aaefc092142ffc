// Builds the preamble, and rewrites the body to use it. The preamble is a single block. It runs so
// seldom that it can afford to compute both arms of an if, and select between them.

#include "compiler/nir/preamble/opt_preamble.h"

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/preamble/selection.h"
#include "compiler/nir/tex.h"

namespace halfpipe::nir {
namespace {

constexpr SlotForm slot_forms[] = {SlotForm::Bits, SlotForm::Float};

BaseType base_type(SlotForm form, unsigned bit_size)
{
   if (bit_size == 1)
      return BaseType::Bool;
   return form == SlotForm::Float ? BaseType::Float : BaseType::Uint;
}

class Mover {
public:
   Mover(Shader& shader, const MovableValues& movable, const Selection& selection)
      : shader_(shader), movable_(movable), selection_(selection),
        b_(shader, Builder::Style::Verbatim), first_slots_(shader.num_values()),
        loads_(shader.num_values())
   {
   }

   void build_preamble();
   void rewrite_body(std::span<const BlockId> blocks);

private:
   bool is_stored(Value value) const { return selection_.stored.contains(value.index); }
   /// Whether the body still has to compute the value.
   bool stays(Value value) const
   {
      return !movable_.contains(value) || (!selection_.used[value].empty() && !is_stored(value));
   }
   Value& load_of(Value value, SlotForm form) { return loads_[value][form == SlotForm::Float]; }

   BitSet find_needed_values() const;
   Value copy_of(const Instr& instr, const Values& inputs);
   Value with_explicit_level(Value sample);
   void load(Value value);
   void use_slots(Value user);

   Shader& shader_;
   const MovableValues& movable_;
   const Selection& selection_;
   Builder b_;
   IdVector<Value, uint32_t> first_slots_;
   IdVector<Value, std::array<Value, 2>> loads_;
};

/// The stored values, and all that they depend on.
BitSet Mover::find_needed_values() const
{
   BitSet needed = selection_.stored;
   const std::vector<Value>& order = movable_.in_order();
   for (size_t i = order.size(); i-- > 0;) {
      if (!needed.contains(order[i].index))
         continue;
      for (const Value input : movable_.inputs(order[i]))
         needed.insert(input.index);
   }
   return needed;
}

/// Replaces the sample that has just been built by a txl. See samples_by_derivatives().
Value Mover::with_explicit_level(Value sample)
{
   constexpr double below_any_bias = -128;
   Tex tex = Tex::unpack(shader_[sample]);
   tex.op = Op::txl;
   tex.lod = b_.imm_float_like(tex.coord[0], below_any_bias);

   std::vector<Value>& instrs = shader_[b_.block()].instrs;
   assert(instrs.back() == sample);
   instrs.pop_back();
   const size_t position = instrs.size();
   tex.build(b_);
   instrs.resize(position + 1); // The extracts that are needed are copied like anything else.
   return instrs.back();
}

Value Mover::copy_of(const Instr& instr, const Values& inputs)
{
   if (instr.op == Op::phi)
      return b_.bcsel(inputs[0], inputs[1], inputs[2]);
   const Value copy = b_.add(instr);
   shader_.set_sources(copy, inputs);
   return samples_by_derivatives(instr) ? with_explicit_level(copy) : copy;
}

void Mover::build_preamble()
{
   const BitSet needed = find_needed_values();
   IdVector<Value, Value> copies(shader_.num_values());
   shader_.preamble = shader_.add_function("preamble");
   b_.move_to(shader_.functions[shader_.preamble].first);

   uint32_t slot = 0;
   for (const Value value : movable_.in_order()) {
      if (!needed.contains(value.index))
         continue;
      const Instr& instr = shader_[value];
      b_.position = instr.position;
      Values inputs = movable_.inputs(value);
      for (Value& input : inputs) {
         assert((copies[input] || !shader_[input].block) &&
                "the preamble uses nothing of the body");
         input = copies[input] ? copies[input] : input;
      }
      const Value copy = copies[value] = copy_of(instr, inputs);
      if (!is_stored(value))
         continue;

      first_slots_[value] = slot;
      const Value data = instr.bit_size == 1 ? b_.b2i32(copy) : copy;
      for (const SlotForm form : slot_forms) {
         if (selection_.used[value].has(form))
            b_.store_preamble(data, {.slot = slot++, .base_type = base_type(form, instr.bit_size)});
      }
   }
   assert(slot == selection_.slots);
}

void Mover::load(Value value)
{
   const unsigned bit_size = shader_[value].bit_size;
   b_.position = shader_[value].position;
   uint32_t slot = first_slots_[value];
   for (const SlotForm form : slot_forms) {
      if (!selection_.used[value].has(form))
         continue;
      const Value data = b_.load_preamble(bit_size == 1 ? 32 : bit_size,
                                          {.slot = slot++, .base_type = base_type(form, bit_size)});
      load_of(value, form) = bit_size == 1 ? b_.ine(data, b_.imm(0)) : data;
   }
}

void Mover::use_slots(Value user)
{
   Instr& instr = shader_[user];
   for (unsigned i = 0; i < instr.num_sources; ++i) {
      if (is_stored(instr.source(i)))
         instr.source(i) = load_of(instr.source(i), slot_form(shader_, instr, i));
   }
}

void Mover::rewrite_body(std::span<const BlockId> blocks)
{
   std::vector<Value> old;
   for (const BlockId block : blocks) {
      b_.move_to(block);
      std::erase_if(shader_[block].phis, [&](Value phi) { return !stays(phi) && !is_stored(phi); });
      old.swap(shader_[block].instrs);
      shader_[block].instrs.clear();
      for (const Value phi : shader_[block].phis) {
         if (is_stored(phi))
            load(phi);
      }
      std::erase_if(shader_[block].phis, [&](Value phi) { return is_stored(phi); });
      for (const Value value : old) {
         if (is_stored(value)) {
            load(value);
         } else if (stays(value)) {
            use_slots(value);
            b_.keep(value);
         }
      }
      Construct* branch = entered_if(shader_, block);
      if (branch && is_stored(branch->condition))
         branch->condition = load_of(branch->condition, SlotForm::Bits);
   }
   for (const BlockId block : blocks) {
      for (const Value phi : shader_[block].phis)
         use_slots(phi);
   }
   for (const ConstructId branch : selection_.emptied)
      shader_[branch].condition = b_.imm_bool(true);
}

} // namespace

uint32_t opt_preamble(Shader& shader, const PreambleTarget& target, uint32_t max_slots)
{
   assert(!shader.preamble);
   const Nesting nesting(shader);
   const MovableValues movable(shader, nesting, target);
   if (movable.in_order().empty())
      return 0;
   const Selection selection = select_values(shader, nesting, movable, target, max_slots);
   if (!selection.slots)
      return 0;

   Mover mover(shader, movable, selection);
   mover.build_preamble();
   mover.rewrite_body(nesting.order());
   return selection.slots;
}

} // namespace halfpipe::nir
