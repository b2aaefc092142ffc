// Each instruction that could run in 16 bits is a node of a minimum cut. A narrow operation earns a
// little. A value costs one conversion, however many uses it has, if its maker and its readers do
// not all agree; or, where the maker converts its own result, if its readers do not. What would be
// wrong is an edge that cannot be cut.

#include "compiler/nir/precision/choose_widths.h"

#include "compiler/nir/analysis/frequency.h"
#include "compiler/nir/evaluate.h"
#include "compiler/nir/precision/crowding.h"
#include "compiler/nir/precision/min_cut.h"
#include "compiler/nir/varyings.h"

#include <cmath>

namespace halfpipe::nir {
namespace {

using Node = MinCut::Node;
using Cost = MinCut::Cost;

constexpr Cost conversion_cost = 32;
/// Float arithmetic has twice the rate in 16 bits, but its results are no sooner ready.
constexpr Cost arithmetic_gain = 16;
constexpr Cost register_gain = 8;
/// Where nothing else decides, precision does.
constexpr Cost rounding_cost = 1;
/// No instruction, but a lone operation between two of these is not worth the precision it loses.
constexpr Cost folded_conversion_cost = 8;
constexpr Cost overriding_gain = Cost{1} << 24;

constexpr double largest_half = 65504;
constexpr double smallest_half = 0x1p-14;

/// Whether a constant keeps its magnitude in 16 bits.
bool is_in_range(uint64_t bits, Number number)
{
   if (number == Number::Float) {
      const double magnitude = std::fabs(float_value(bits, 32));
      return magnitude == 0 || !std::isfinite(magnitude) ||
             (magnitude >= smallest_half && magnitude <= largest_half);
   }
   const auto value = static_cast<int32_t>(bits);
   return value >= (number == Number::Uint ? 0 : INT16_MIN) &&
          value <= (number == Number::Int ? INT16_MAX : UINT16_MAX);
}

bool fits_exactly(uint64_t bits, Number number)
{
   constexpr uint64_t lost_bits = 0x1fff;
   return is_in_range(bits, number) && (number != Number::Float || !(bits & lost_bits));
}

class CostModel {
public:
   CostModel(const Shader& shader, const Nesting& nesting, const ShaderFacts& facts)
      : shader_(shader), facts_(facts), frequencies_(estimate_frequencies(shader, nesting)),
        everything_(shader.options.narrow_everything), choices_(shader.num_values())
   {
   }

   IdVector<Value, Width> solve();

private:
   using ReadId = Id<struct ReadTag>;

   struct Choice {
      Node operands = MinCut::wide;
      Node result = MinCut::wide;
      /// If `result` is narrow, widening it gives the right value. Otherwise that is open only to
      /// a value whose readers are all narrow.
      bool widens = false;
      ReadId first_read;
   };
   struct Read {
      Value user;
      Node width;
      ReadId next;
   };

   Value base_of(Value value) const { return shader_[value].block ? facts_[value].base : value; }
   Cost frequency(Value value) const { return frequencies_[shader_[value].block]; }
   template <typename Test>
   bool all_operands(Value value, Test test) const;

   bool has_lossless_operands(Value value) const;
   bool has_constants_in_range(Value value) const;
   Node new_node(Value value, Cost gain);
   void require_narrow_makers(Value value, Node node, bool even_relaxed);
   void offer_operation(Value value);
   void offer_producer(Value value);
   void offer_coordinates(Value value);
   void offer_colours();
   void offer(Value value);

   bool reads_either_width(Value user) const;
   void note_reads(Value user);
   Value sole_user(Value value) const;
   bool converts_for_free(Value value) const;
   void keep_one_precision(Value value, Node any_narrow);
   void charge_conversions(Value value, bool crowds);

   const Shader& shader_;
   const ShaderFacts& facts_;
   const Frequencies frequencies_;
   const bool everything_;
   MinCut cut_;
   IdVector<Value, Choice> choices_;
   IdVector<ReadId, Read> reads_;
   std::vector<Value> colours_;
   std::vector<Node> readers_;
};

template <typename Test>
bool CostModel::all_operands(Value value, Test test) const
{
   bool all = true;
   for_each_operand(shader_, shader_[value], [&](Value operand) { all &= test(base_of(operand)); });
   return all;
}

/// Whether each operand can be read in 16 bits and still be the value that all its other uses see.
bool CostModel::has_lossless_operands(Value value) const
{
   const Number number = facts_[value].operands;
   return all_operands(value, [&](Value operand) {
      if (const auto bits = shader_.as_constant(operand))
         return fits_exactly(*bits, number);
      const ValueFacts& facts = facts_[operand];
      const bool has_half = facts.role == Role::Widening || choices_[operand].widens;
      return shader_[operand].op == Op::undef || facts.rounds() ||
             (has_half && facts.result == number);
   });
}

/// The language would let an epsilon of 1e-8 become zero, but no author means that.
bool CostModel::has_constants_in_range(Value value) const
{
   const Number number = facts_[value].operands;
   return (everything_ && number == Number::Float) || all_operands(value, [&](Value operand) {
             return is_in_range(shader_.as_constant(operand).value_or(0), number);
          });
}

Node CostModel::new_node(Value value, Cost gain)
{
   const Node node = cut_.add_node();
   const bool overrides = everything_ && facts_[value].relaxed;
   cut_.charge(MinCut::narrow, node, overrides ? overriding_gain : gain * frequency(value));
   cut_.charge(node, MinCut::wide, rounding_cost);
   return node;
}

/// Lets `node` be narrow only if the operands are made in 16 bits.
void CostModel::require_narrow_makers(Value value, Node node, bool even_relaxed)
{
   for_each_operand(shader_, shader_[value], [&](Value operand) {
      const Value base = base_of(operand);
      const ValueFacts& facts = facts_[base];
      if (shader_[base].block && facts.role != Role::Widening && (even_relaxed || !facts.rounds()))
         cut_.require(node, choices_[base].result);
   });
}

void CostModel::offer_operation(Value value)
{
   const ValueFacts& facts = facts_[value];
   const bool is_comparison = shader_[value].bit_size == 1;
   if (facts.per_draw && !is_comparison && !everything_)
      return;

   const bool is_float = facts.operands == Number::Float;
   const bool is_relaxed = facts.relaxed && has_constants_in_range(value);
   const bool is_exact = is_float && facts.role != Role::Arithmetic && has_lossless_operands(value);
   const bool commutes = is_float && (facts.role == Role::Selection || facts.role == Role::Copy);
   if (!is_relaxed && !is_exact && !commutes)
      return;

   const bool is_faster = is_relaxed && is_float && facts.role != Role::Copy && !facts.per_draw &&
                          shader_.options.target.costs.has_double_rate_halves[shader_.info.stage];
   Choice& choice = choices_[value];
   choice.operands = choice.result = new_node(value, is_faster ? arithmetic_gain : 0);
   choice.widens = (is_relaxed && facts.result != Number::Integer) || is_exact;
   if (is_exact && !is_relaxed)
      require_narrow_makers(value, choice.operands, false);
}

void CostModel::offer_producer(Value value)
{
   const Instr& instr = shader_[value];
   const ValueFacts& facts = facts_[value];
   if (instr.bit_size != 32 || facts.result == Number::Integer || (facts.per_draw && !everything_))
      return;
   if (instr.op == Op::unpack_half) {
      // The half is there already. Only the wide result must keep its denormals.
      choices_[value].result =
         new_node(value, shader_.options.target.costs.unpack_half.issue * conversion_cost);
      return;
   }
   const bool is_exact = instr.op == Op::b2f32 || instr.op == Op::b2i32;
   // Converting straight to 16 bits rounds otherwise than going by way of 32.
   if (instr.is_alu() && !facts.relaxed && !is_exact)
      return;
   choices_[value].result = new_node(value, 0);
   if (instr.is_alu() && !is_exact)
      cut_.charge(choices_[value].result, MinCut::wide, folded_conversion_cost * frequency(value));
   choices_[value].widens = facts.relaxed || is_exact;
}

void CostModel::offer_coordinates(Value value)
{
   if (!has_lossless_operands(value))
      return;
   const Node node = choices_[value].operands = cut_.add_node();
   cut_.charge(node, MinCut::wide, rounding_cost);
   require_narrow_makers(value, node, true);
}

void CostModel::offer_colours()
{
   const auto attachment = [&](Value store) { return shader_[store].slot() / 4; };
   std::array<bool, max_color_attachments> stays_wide{};
   for (const Value store : colours_) {
      const ValueFacts& facts = facts_[store];
      const bool may_narrow = facts.relaxed
                                 ? has_constants_in_range(store)
                                 : facts.operands == Number::Float && has_lossless_operands(store);
      stays_wide[attachment(store)] |= facts.role != Role::Colour || !may_narrow;
   }

   std::array<Node, max_color_attachments> nodes;
   for (const Value store : colours_) {
      if (stays_wide[attachment(store)])
         continue;
      Node& node = nodes[attachment(store)];
      if (!node)
         node = new_node(store, 0);
      choices_[store].operands = node;
      if (!facts_[store].relaxed)
         require_narrow_makers(store, node, true);
   }
}

void CostModel::offer(Value value)
{
   const Instr& instr = shader_[value];
   if (instr.op == Op::store_output && behaviour_of(shader_, instr).role == Role::Colour)
      colours_.push_back(value);
   if (instr.op == Op::extract) {
      choices_[value].result = choices_[instr.source(0)].result;
      choices_[value].widens = choices_[instr.source(0)].widens;
   }

   switch (facts_[value].role) {
   case Role::Arithmetic:
   case Role::Exact:
   case Role::Selection:
   case Role::Copy: return offer_operation(value);
   case Role::Sample: offer_coordinates(value); return offer_producer(value);
   case Role::Producer: return offer_producer(value);
   case Role::Widening:
      choices_[value].result = MinCut::narrow;
      choices_[value].widens = true;
      return;
   case Role::Narrowing: choices_[value].operands = MinCut::narrow; return;
   case Role::Fixed:
   case Role::Modifier:
   case Role::Colour: return;
   }
}

bool CostModel::reads_either_width(Value user) const
{
   if (facts_[user].role != Role::Producer || !shader_[user].is_alu())
      return false;
   const Value operand = base_of(shader_[user].source(0));
   const Choice& choice = choices_[operand];
   return facts_[operand].is_word && facts_[operand].result == facts_[user].operands &&
          (choice.widens || (choice.result == MinCut::wide && facts_[operand].rounds()));
}

void CostModel::note_reads(Value user)
{
   const Instr& instr = shader_[user];
   if (facts_[user].role == Role::Modifier || instr.op == Op::extract || reads_either_width(user))
      return;
   // The real rounding of what is a half already is no instruction.
   if (instr.op == Op::f2f16_rtne && choices_[base_of(instr.source(0))].widens) {
      const Node maker = choices_[base_of(instr.source(0))].result;
      return cut_.charge(MinCut::narrow, maker, conversion_cost * frequency(user));
   }
   for (unsigned i = 0; i < instr.num_sources; ++i) {
      const Value base = base_of(instr.source(i));
      if (shader_[base].bit_size != 32 || !shader_[base].block)
         continue;
      const Node width = i < first_operand(instr) ? MinCut::wide : choices_[user].operands;
      ReadId& first = choices_[base].first_read;
      first = reads_.add({user, width, first});
   }
}

Value CostModel::sole_user(Value value) const
{
   const ReadId first = choices_[value].first_read;
   return first && !reads_[first].next ? reads_[first].user : Value{};
}

/// A multiply that fuses with its add, or an add with its saturate, is one instruction. A
/// conversion between the two would split it.
bool CostModel::converts_for_free(Value value) const
{
   const Instr& instr = shader_[value];
   if (instr.op == Op::fsat)
      return facts_[instr.source(0)].converts_result && sole_user(instr.source(0)) == value;
   if (const Value user = sole_user(value)) {
      const Op next = shader_[user].op;
      if (next == Op::fsat || (next == Op::fadd && instr.op == Op::fmul))
         return false;
   }
   return facts_[value].converts_result;
}

/// Two copies of a float must compare equal, whichever way each came.
void CostModel::keep_one_precision(Value value, Node any_narrow)
{
   const ValueFacts& facts = facts_[value];
   const Choice& choice = choices_[value];
   if (facts.result != Number::Float)
      return;

   // Rounding a copy alone would set it apart from its original.
   const bool rounds_at_source =
      facts.role == Role::Copy ? has_lossless_operands(value)
                               : facts.role == Role::Producer && !shader_[value].is(Trait::Texture);
   if (facts.rounds() && rounds_at_source && choice.result != MinCut::wide && choice.widens)
      cut_.require(any_narrow, choice.result);

   // The other side may be a copy that has not been rounded, such as a constant or a varying.
   for (ReadId read = choice.first_read; read; read = reads_[read].next) {
      const auto [user, width, next] = reads_[read];
      if (shader_[user].bit_size != 1 || !facts_[user].relaxed || width == MinCut::wide)
         continue;
      cut_.require(choice.result, width);
      if (facts.rounds())
         cut_.require(any_narrow, width);
   }
}

void CostModel::charge_conversions(Value value, bool crowds)
{
   const Choice& choice = choices_[value];
   readers_.clear();
   for (ReadId read = choice.first_read; read; read = reads_[read].next)
      readers_.push_back(reads_[read].width);
   const Node any_narrow = cut_.any_of(readers_);
   if (any_narrow == MinCut::wide && choice.result == MinCut::wide)
      return;

   const Node all_narrow = cut_.all_of(readers_);
   if (!choice.widens)
      cut_.require(choice.result, all_narrow);
   keep_one_precision(value, any_narrow);
   if (facts_[value].per_draw)
      return;

   const Cost cost = conversion_cost * frequency(value);
   const bool is_free = converts_for_free(value);
   const Cost at_maker = is_free ? folded_conversion_cost * frequency(value) : cost;
   cut_.charge(any_narrow, choice.result, at_maker);
   cut_.charge(choice.result, all_narrow, at_maker);
   // A rounded load with both kinds of reader is narrowed and then widened again.
   if (choice.result == MinCut::wide && facts_[value].rounds() && !is_free)
      cut_.charge(any_narrow, all_narrow, cost);
   if (is_free)
      cut_.charge(any_narrow, all_narrow, cost - at_maker);
   if (crowds)
      cut_.charge(MinCut::narrow, all_narrow, register_gain);
}

IdVector<Value, Width> CostModel::solve()
{
   for (const Value value : facts_.order)
      offer(value);
   offer_colours();
   for (const Value value : facts_.order)
      note_reads(value);
   const BitSet crowding = find_crowding_values(shader_, facts_);
   for (const Value value : facts_.order) {
      if (choices_[value].first_read)
         charge_conversions(value, crowding.contains(value.index));
   }
   cut_.solve();

   IdVector<Value, Width> widths(shader_.num_values());
   for (const Value value : facts_.order) {
      widths[value] = {.narrow_operands = cut_.is_narrow(choices_[value].operands),
                       .narrow_result = cut_.is_narrow(choices_[value].result),
                       .reads_either = reads_either_width(value)};
   }
   return widths;
}

} // namespace

IdVector<Value, Width> choose_widths(const Shader& shader, const Nesting& nesting,
                                     const ShaderFacts& facts)
{
   return CostModel(shader, nesting, facts).solve();
}

} // namespace halfpipe::nir
