// Builds the graph in three walks. The first gives a node to each instruction that could narrow,
// and charges it the gain that it forgoes if it stays wide. The second lists the uses of each
// value. The third charges for conversions.
//
// One conversion serves all the uses of a value, so an edge for each use would count it too often.
// Two more nodes stand for the uses instead. `any_narrow` is narrow if any use is, and `all_narrow`
// only if all are:
//
//    uses ==> any_narrow --narrowing--> definition --widening--> all_narrow ==> uses
//
// The double arrows are constraints. Each single arrow costs a conversion if it is cut.

#include "compiler/nir/precision/choose_widths.h"

#include "compiler/nir/analysis/frequency.h"
#include "compiler/nir/evaluate.h"
#include "compiler/nir/precision/high_pressure.h"
#include "compiler/nir/precision/min_cut.h"
#include "compiler/nir/varyings.h"

#include <cmath>

namespace halfpipe::nir {
namespace {

using Node = MinCut::Node;
using Cost = MinCut::Cost;

// All but `rounding_cost` and `register_gain` are multiplied by how often the block runs.

constexpr Cost conversion_cost = 32;
/// Float arithmetic has twice the rate in 16 bits, though not a shorter latency.
constexpr Cost arithmetic_gain = 16;
/// For a value that takes half the registers where they are scarce.
constexpr Cost register_gain = 8;
/// Breaks ties in favour of 32 bits. Left to itself, the cut would favour 16.
constexpr Cost rounding_cost = 1;
/// A conversion that folds into its definition takes no instruction. It still has a cost, so that
/// one operation between two such conversions stays wide: it would lose precision for little gain.
constexpr Cost folded_conversion_cost = 8;
/// Under narrow-everything. It outweighs every cost, but not a constraint.
constexpr Cost overriding_gain = Cost{1} << 24;

constexpr double largest_half = 65504;
constexpr double smallest_normal_half = 0x1p-14;

/// Whether a constant keeps its magnitude in 16 bits.
bool is_in_range(uint64_t bits, NumberKind kind)
{
   if (kind == NumberKind::Float) {
      const double magnitude = std::fabs(float_value(bits, 32));
      return magnitude == 0 || !std::isfinite(magnitude) ||
             (magnitude >= smallest_normal_half && magnitude <= largest_half);
   }
   const auto value = static_cast<int32_t>(bits);
   return value >= (kind == NumberKind::Uint ? 0 : INT16_MIN) &&
          value <= (kind == NumberKind::Int ? INT16_MAX : UINT16_MAX);
}

bool fits_exactly(uint64_t bits, NumberKind kind)
{
   constexpr uint64_t lost_bits = 0x1fff; // A half's significand has 13 fewer than a float's.
   return is_in_range(bits, kind) && (kind != NumberKind::Float || !(bits & lost_bits));
}

class CostModel {
public:
   CostModel(const Shader& shader, const Nesting& nesting, const ShaderFacts& facts)
      : shader_(shader), facts_(facts), frequencies_(estimate_frequencies(shader, nesting)),
        narrow_everything_(shader.options.narrow_everything), nodes_(shader.num_values())
   {
   }

   IdVector<Value, Width> solve();

private:
   using UseId = Id<struct UseTag>;

   /// The nodes that decide an instruction's widths. Most instructions have one node for both.
   struct Nodes {
      Node operands = MinCut::wide;
      Node result = MinCut::wide;
      /// Whether a narrow result may be widened again for a 32-bit use. If not, the result may be
      /// narrow only if all its uses are.
      bool may_widen = false;
      UseId first_use;
   };
   struct Use {
      Value user;
      Node width; ///< Decides the width at which the user reads the value.
      UseId next;
   };

   Value base_of(Value value) const { return shader_[value].block ? facts_[value].base : value; }
   Cost frequency(Value value) const { return frequencies_[shader_[value].block]; }
   template <typename Test>
   bool all_operands(Value value, Test test) const;

   bool has_lossless_operands(Value value) const;
   bool has_constants_in_range(Value value) const;
   Node new_node(Value value, Cost gain);
   void require_narrow_definitions(Value value, Node node, bool even_relaxed);
   void add_operation(Value value);
   void add_result(Value value);
   void add_coordinates(Value value);
   bool may_narrow_colour(Value store) const;
   void add_colours();
   void add_nodes(Value value);

   bool reads_either_width(Value user) const;
   void record_uses(Value user);
   Value only_user(Value value) const;
   bool converts_for_free(Value value) const;
   void keep_one_precision(Value value, Node any_narrow);
   void charge_conversions(Value value, bool is_at_high_pressure);

   const Shader& shader_;
   const ShaderFacts& facts_;
   const Frequencies frequencies_;
   const bool narrow_everything_;
   MinCut cut_;
   IdVector<Value, Nodes> nodes_;
   IdVector<UseId, Use> uses_;
   std::vector<Value> colours_;
   std::vector<Node> use_widths_;
};

template <typename Test>
bool CostModel::all_operands(Value value, Test test) const
{
   bool all = true;
   for_each_operand(shader_, shader_[value], [&](Value operand) { all &= test(base_of(operand)); });
   return all;
}

/// Whether this instruction can read its operands in 16 bits, and still see the same values as all
/// their other uses.
bool CostModel::has_lossless_operands(Value value) const
{
   const NumberKind kind = facts_[value].operands;
   return all_operands(value, [&](Value operand) {
      if (const auto bits = shader_.as_constant(operand))
         return fits_exactly(*bits, kind);
      const ValueFacts& facts = facts_[operand];
      const bool has_half = facts.role == Role::Widening || nodes_[operand].may_widen;
      return shader_[operand].op == Op::undef || facts.rounds() ||
             (has_half && facts.result == kind);
   });
}

/// The language would let a relaxed epsilon of 1e-8 become zero, but no author means that. So an
/// operation with such a constant stays wide.
bool CostModel::has_constants_in_range(Value value) const
{
   const NumberKind kind = facts_[value].operands;
   return (narrow_everything_ && kind == NumberKind::Float) ||
          all_operands(value, [&](Value operand) {
             return is_in_range(shader_.as_constant(operand).value_or(0), kind);
          });
}

Node CostModel::new_node(Value value, Cost gain)
{
   const Node node = cut_.add_node();
   const bool overrides = narrow_everything_ && facts_[value].relaxed;
   cut_.charge(MinCut::narrow, node, overrides ? overriding_gain : gain * frequency(value));
   cut_.charge(node, MinCut::wide, rounding_cost);
   return node;
}

/// Lets `node` be narrow only if the operands of `value` are defined in 16 bits. A relaxed float
/// may be rounded after its definition, so it is exempt unless `even_relaxed` is set.
void CostModel::require_narrow_definitions(Value value, Node node, bool even_relaxed)
{
   for_each_operand(shader_, shader_[value], [&](Value operand) {
      const Value base = base_of(operand);
      const ValueFacts& facts = facts_[base];
      if (shader_[base].block && facts.role != Role::Widening && (even_relaxed || !facts.rounds()))
         cut_.require(node, nodes_[base].result);
   });
}

void CostModel::add_operation(Value value)
{
   const ValueFacts& facts = facts_[value];
   const bool is_comparison = shader_[value].bit_size == 1;
   if (facts.per_draw && !is_comparison && !narrow_everything_)
      return;

   // There are three grounds for narrowing. The source permits it; or it changes no result; or it
   // commutes with a narrowing that every use would apply anyway.
   const bool is_float = facts.operands == NumberKind::Float;
   const bool is_relaxed = facts.relaxed && has_constants_in_range(value);
   const bool is_exact = is_float && facts.role != Role::Arithmetic && has_lossless_operands(value);
   const bool commutes = is_float && (facts.role == Role::Selection || facts.role == Role::Copy);
   if (!is_relaxed && !is_exact && !commutes)
      return;

   const bool is_faster = is_relaxed && is_float && facts.role != Role::Copy && !facts.per_draw &&
                          shader_.options.target.costs.has_double_rate_halves[shader_.info.stage];
   Nodes& own = nodes_[value];
   own.operands = own.result = new_node(value, is_faster ? arithmetic_gain : 0);
   own.may_widen = (is_relaxed && facts.result != NumberKind::Integer) || is_exact;
   if (is_exact && !is_relaxed)
      require_narrow_definitions(value, own.operands, false);
}

/// For an instruction whose result can have either width, whatever the width of its operands.
void CostModel::add_result(Value value)
{
   const Instr& instr = shader_[value];
   const ValueFacts& facts = facts_[value];
   if (instr.bit_size != 32 || facts.result == NumberKind::Integer ||
       (facts.per_draw && !narrow_everything_))
      return;
   if (instr.op == Op::unpack_half) {
      // A narrow result is the source itself. A wide one takes extra work to keep denormals.
      nodes_[value].result =
         new_node(value, shader_.options.target.costs.unpack_half.issue * conversion_cost);
      return;
   }
   const bool is_exact = instr.op == Op::b2f32 || instr.op == Op::b2i32;
   // Converting straight to 16 bits may round differently from converting by way of 32.
   if (instr.is_alu() && !facts.relaxed && !is_exact)
      return;
   nodes_[value].result = new_node(value, 0);
   if (instr.is_alu() && !is_exact)
      cut_.charge(nodes_[value].result, MinCut::wide, folded_conversion_cost * frequency(value));
   nodes_[value].may_widen = facts.relaxed || is_exact;
}

void CostModel::add_coordinates(Value value)
{
   if (!has_lossless_operands(value))
      return;
   const Node node = nodes_[value].operands = cut_.add_node();
   cut_.charge(node, MinCut::wide, rounding_cost);
   require_narrow_definitions(value, node, true);
}

bool CostModel::may_narrow_colour(Value store) const
{
   const ValueFacts& facts = facts_[store];
   return facts.role == Role::Colour &&
          (facts.relaxed ? has_constants_in_range(store)
                         : facts.operands == NumberKind::Float && has_lossless_operands(store));
}

/// All components of an attachment have one width, so its stores share a node.
void CostModel::add_colours()
{
   const auto attachment = [&](Value store) { return shader_[store].slot() / 4; };
   std::array<bool, max_color_attachments> stays_wide{};
   for (const Value store : colours_)
      stays_wide[attachment(store)] |= !may_narrow_colour(store);

   std::array<Node, max_color_attachments> attachment_nodes;
   for (const Value store : colours_) {
      if (stays_wide[attachment(store)])
         continue;
      Node& node = attachment_nodes[attachment(store)];
      if (!node)
         node = new_node(store, 0);
      nodes_[store].operands = node;
      if (!facts_[store].relaxed)
         require_narrow_definitions(store, node, true);
   }
}

void CostModel::add_nodes(Value value)
{
   const Instr& instr = shader_[value];
   if (instr.op == Op::store_output && behaviour_of(shader_, instr).role == Role::Colour)
      colours_.push_back(value);
   if (instr.op == Op::extract) {
      nodes_[value].result = nodes_[instr.source(0)].result;
      nodes_[value].may_widen = nodes_[instr.source(0)].may_widen;
   }

   switch (facts_[value].role) {
   case Role::Arithmetic:
   case Role::Exact:
   case Role::Selection:
   case Role::Copy: return add_operation(value);
   case Role::Sample: add_coordinates(value); return add_result(value);
   case Role::EitherWidth: return add_result(value);
   case Role::Widening:
      nodes_[value].result = MinCut::narrow;
      nodes_[value].may_widen = true;
      return;
   case Role::Narrowing: nodes_[value].operands = MinCut::narrow; return;
   case Role::Colour: // A variable cannot be given a mark that it lacks.
      if (instr.op == Op::store_deref && facts_[value].relaxed && may_narrow_colour(value))
         nodes_[value].operands = new_node(value, 0);
      return;
   case Role::Fixed:
   case Role::Modifier: return;
   }
}

/// Whether `user` is a conversion, such as f2i32, that gives a right result from either width of
/// its operand. Such a use does not constrain the operand.
bool CostModel::reads_either_width(Value user) const
{
   if (facts_[user].role != Role::EitherWidth || !shader_[user].is_alu())
      return false;
   const Value operand = base_of(shader_[user].source(0));
   const Nodes& own = nodes_[operand];
   return facts_[operand].is_32_bit && facts_[operand].result == facts_[user].operands &&
          (own.may_widen || (own.result == MinCut::wide && facts_[operand].rounds()));
}

void CostModel::record_uses(Value user)
{
   const Instr& instr = shader_[user];
   if (facts_[user].role == Role::Modifier || instr.op == Op::extract || reads_either_width(user))
      return;
   // This rounding disappears if its source is defined in 16 bits.
   if (instr.op == Op::f2f16_rtne && nodes_[base_of(instr.source(0))].may_widen) {
      const Node definition = nodes_[base_of(instr.source(0))].result;
      return cut_.charge(MinCut::narrow, definition, conversion_cost * frequency(user));
   }
   for (unsigned i = 0; i < instr.num_sources; ++i) {
      const Value base = base_of(instr.source(i));
      if (shader_[base].bit_size != 32 || !shader_[base].block)
         continue;
      const Node width = i < first_operand(instr) ? MinCut::wide : nodes_[user].operands;
      UseId& first = nodes_[base].first_use;
      first = uses_.add({user, width, first});
   }
}

Value CostModel::only_user(Value value) const
{
   const UseId first = nodes_[value].first_use;
   return first && !uses_[first].next ? uses_[first].user : Value{};
}

/// Whether the definition can write its result at the other width. A multiply will fuse with its
/// add, and an operation with its saturate. A conversion between such a pair would keep them apart.
bool CostModel::converts_for_free(Value value) const
{
   const Instr& instr = shader_[value];
   if (instr.op == Op::fsat)
      return facts_[instr.source(0)].converts_result && only_user(instr.source(0)) == value;
   if (const Value user = only_user(value)) {
      const Op next = shader_[user].op;
      if (next == Op::fsat || (next == Op::fadd && instr.op == Op::fmul))
         return false;
   }
   return facts_[value].converts_result;
}

/// Adds the constraints under which two copies of a float compare equal, whatever path each took.
void CostModel::keep_one_precision(Value value, Node any_narrow)
{
   const ValueFacts& facts = facts_[value];
   const Nodes& own = nodes_[value];
   if (facts.result != NumberKind::Float)
      return;

   // If a phi or a select were rounded after its definition, it would differ from the value that it
   // copies. So it must itself be narrow, which rounds its operands too. Likewise for an input or a
   // conversion.
   const bool rounds_at_source =
      facts.role == Role::Copy
         ? has_lossless_operands(value)
         : facts.role == Role::EitherWidth &&
              !shader_[value].info().traits.has_any(Trait::Texture | Trait::Opaque);
   if (facts.rounds() && rounds_at_source && own.result != MinCut::wide && own.may_widen)
      cut_.require(any_narrow, own.result);

   // A relaxed comparison of a rounded value must be narrow. Its other operand may be a copy that
   // has not been rounded, such as a constant or a varying.
   for (UseId use = own.first_use; use; use = uses_[use].next) {
      const auto [user, width, next] = uses_[use];
      if (shader_[user].bit_size != 1 || !facts_[user].relaxed || width == MinCut::wide)
         continue;
      cut_.require(own.result, width);
      if (facts.rounds())
         cut_.require(any_narrow, width);
   }
}

void CostModel::charge_conversions(Value value, bool is_at_high_pressure)
{
   const Nodes& own = nodes_[value];
   use_widths_.clear();
   for (UseId use = own.first_use; use; use = uses_[use].next)
      use_widths_.push_back(uses_[use].width);
   const Node any_narrow = cut_.any_of(use_widths_);
   if (any_narrow == MinCut::wide && own.result == MinCut::wide)
      return;

   const Node all_narrow = cut_.all_of(use_widths_);
   if (!own.may_widen)
      cut_.require(own.result, all_narrow);
   keep_one_precision(value, any_narrow);
   if (facts_[value].per_draw)
      return;

   const Cost cost = conversion_cost * frequency(value);
   const bool is_free = converts_for_free(value);
   const Cost at_definition = is_free ? folded_conversion_cost * frequency(value) : cost;
   cut_.charge(any_narrow, own.result, at_definition); // A wide result with a narrow use.
   cut_.charge(own.result, all_narrow, at_definition); // A narrow result with a wide use.
   // With uses of both widths, a relaxed load is narrowed and then widened again.
   if (own.result == MinCut::wide && facts_[value].rounds() && !is_free)
      cut_.charge(any_narrow, all_narrow, cost);
   // A definition writes only one width, so the other takes a real conversion.
   if (is_free)
      cut_.charge(any_narrow, all_narrow, cost - at_definition);
   if (is_at_high_pressure)
      cut_.charge(MinCut::narrow, all_narrow, register_gain);
}

IdVector<Value, Width> CostModel::solve()
{
   for (const Value value : facts_.order)
      add_nodes(value);
   add_colours();
   for (const Value value : facts_.order)
      record_uses(value);
   const BitSet at_high_pressure = values_at_high_pressure(shader_, facts_);
   for (const Value value : facts_.order) {
      if (nodes_[value].first_use)
         charge_conversions(value, at_high_pressure.contains(value.index));
   }
   cut_.solve();

   IdVector<Value, Width> widths(shader_.num_values());
   for (const Value value : facts_.order) {
      widths[value] = {.narrow_operands = cut_.is_narrow(nodes_[value].operands),
                       .narrow_result = cut_.is_narrow(nodes_[value].result),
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
