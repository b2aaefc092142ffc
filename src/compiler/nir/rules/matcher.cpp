// The opcodes of an instruction and of its sources pick the few variants that can match, by a mask
// for each source. The opcodes one level further up rule out most of those, and the rest are walked
// in full, in order.

#include "compiler/nir/rules/matcher.h"

#include "compiler/nir/builder.h"
#include "compiler/nir/evaluate.h"
#include "compiler/nir/rules/live_uses.h"
#include "compiler/nir/rules/ranges.h"
#include "compiler/nir/rules/table.h"
#include "compiler/nir/rules/uniform_values.h"
#include "util/bits.h"

namespace halfpipe::nir::rules {
namespace {

// Bounds the work of rules that move something down a long chain. Expansions nest far less deep.
constexpr unsigned max_depth = 24;

Value fold(Shader& shader, const Instr& alu)
{
   uint64_t sources[OpInfo::max_alu_sources];
   for (unsigned i = 0; i < alu.num_sources; ++i) {
      const Instr& source = shader[alu.source(i)];
      if (!source.is_constant())
         return {};
      sources[i] = source.bits();
   }
   const unsigned size = shader.operation_size(alu);
   return shader.constant(evaluate(alu.op, size, sources, shader.options.target.float_mode),
                          alu.bit_size);
}

class Match {
public:
   Match(Builder& builder, const Table& table, const Instr& root)
      : b_(builder), shader_(builder.shader), table_(table), root_(root)
   {
   }

   Value apply(const Variant& variant)
   {
      const Rule& rule = table_.rules[variant.rule];
      if (!(rule.sizes & root_.bit_size) || !bind(table_.nodes + variant.first_node))
         return {};
      const Flags shared = shared_flags(table_.nodes + variant.first_node);
      if (!shared.has(rule.needs))
         return {};

      const Flags flags = std::exchange(b_.flags, shared & rule.inherits);
      const SourcePosition position = std::exchange(b_.position, root_.position);
      ++b_.rule_context.depth;
      const Value result = run(rule);
      --b_.rule_context.depth;
      b_.flags = flags;
      b_.position = position;
      return result;
   }

private:
   Value slot(unsigned index) const { return Value(slots_[index]); }

   uint64_t literal_bits(unsigned index, unsigned bit_size) const
   {
      return table_.literals[index][bit_size / 32] & bit_mask(bit_size);
   }

   bool bind(const Node* node)
   {
      uint32_t pending[16];
      unsigned count = 0;
      const auto push_sources = [&](const Instr& instr) {
         for (unsigned i = instr.num_sources; i-- > 0;)
            pending[count++] = instr.source(i).index;
      };
      for (push_sources(root_); count; ++node) {
         const Value value(pending[--count]);
         if (!fits(*node, value))
            return false;
         slots_[node->slot] = value.index;
         if (node->kind >= Node::Operation)
            push_sources(shader_[value]);
      }
      return true;
   }

   bool fits(Node node, Value value) const
   {
      const Instr& instr = shader_[value];
      if (!(node.sizes & instr.bit_size))
         return false;
      switch (node.kind) {
      case Node::Constant: return instr.is_constant();
      case Node::Literal:
         return instr.is_constant() && instr.bits() == literal_bits(node.argument, instr.bit_size);
      case Node::Same: return value == slot(node.slot);
      case Node::Operation: return instr.op == Op{node.argument};
      case Node::Once:
         return instr.op == Op{node.argument} && instr.block == b_.block() &&
                (*b_.rule_context.uses)[value] <= 1;
      default: return true;
      }
   }

   /// The flags that some matched operation has, and that none lacks which could have them.
   Flags shared_flags(const Node* node) const
   {
      Flags present = root_.flags;
      Flags absent = meaningful_flags(root_).without(root_.flags);
      for (; node->kind != Node::End; ++node) {
         if (node->kind < Node::Operation)
            continue;
         const Instr& instr = shader_[slot(node->slot)];
         present |= instr.flags;
         absent |= meaningful_flags(instr).without(instr.flags);
      }
      return present.without(absent);
   }

   Value run(const Rule& rule)
   {
      for (const Step& step : std::span(table_.steps + rule.first_step, rule.num_steps)) {
         if (step.kind != Step::Require)
            slots_[step.slot] = (step.kind == Step::Literal ? literal(step) : build(step)).index;
         else if (!is_known(Fact{step.argument}, step))
            return {};
      }
      return slot(rule.result);
   }

   Value literal(const Step& step)
   {
      const unsigned size =
         step.operands[0] ? step.operands[0] : b_.size_of(slot(step.operands[1]));
      return b_.imm(literal_bits(step.argument, size), size);
   }

   Value build(const Step& step)
   {
      const Op op{step.argument};
      Value sources[OpInfo::max_alu_sources];
      for (unsigned i = 0; i < info(op).num_sources; ++i)
         sources[i] = slot(step.operands[i]);
      return b_.alu(op, sources[0], sources[1], sources[2], sources[3]);
   }

   bool is_known(Fact fact, const Step& step) const
   {
      const Options& options = shader_.options;
      const FloatMode& mode = options.target.float_mode;
      const auto x = [&] { return slot(step.operands[0]); };
      const auto k = [&] { return shader_[slot(step.operands[1])].bits(); };
      const auto float_k = [&] { return float_value(k(), b_.size_of(x())); };
      switch (fact) {
      case Fact::Holds: return shader_[x()].bits();
      case Fact::AtMost: return integer_range(shader_, x()).unsigned_max() <= k();
      case Fact::WithinSigned: return integer_range(shader_, x()).is_within(k());
      case Fact::BitsClear: return !(integer_range(shader_, x()).bits & k());
      case Fact::NotBelow: return float_range(shader_, x()).min >= float_k();
      case Fact::NotAbove: return float_range(shader_, x()).max <= float_k();
      case Fact::Integral: return float_range(shader_, x()).is_integral;
      case Fact::NotNaN: return !float_range(shader_, x()).may_be_nan;
      case Fact::PerDraw: return is_plainly_uniform(shader_, x());
      case Fact::NotConstant: return !shader_[x()].is_constant();
      case Fact::LowersMediump: return !options.preserve_mediump;
      case Fact::Flushes: return mode.flush_16 && mode.flush_32;
      case Fact::Unfused: return !mode.fused;
      case Fact::NarrowsTowardZero: return mode.narrowing == Rounding::TowardZero;
      case Fact::ShiftCountsWrap: return options.target.guarantees.shift_counts_wrap;
      case Fact::MinMaxSkipNaN: return options.target.guarantees.min_max_skip_nan;
      }
      return false;
   }

   Builder& b_;
   Shader& shader_;
   const Table& table_;
   const Instr& root_;
   uint32_t slots_[max_slots]; ///< Not Values, which would all be initialised for each instruction.
};

/// An exact rule may pass on a denormal that the operation would have flushed, which some shaders
/// forbid.
bool skips_flush(const Shader& shader, const Instr& alu, Value replacement)
{
   const auto flushes = [](const Instr& instr) {
      return instr.info().result.base == BaseType::Float;
   };
   return shader.info.must_flush_denormals && flushes(alu) &&
          alu.info().sources[0].base == BaseType::Float && !flushes(shader[replacement]) &&
          !shader[replacement].is_constant();
}

uint64_t second_level_of(const Shader& shader, const Instr& alu)
{
   uint64_t opcodes = 0;
   for (const Value source : alu.sources()) {
      if (!shader[source].is_alu())
         continue;
      for (const Value inner : shader[source].sources())
         opcodes |= opcode_bit(shader[inner].op);
   }
   return opcodes;
}

Value apply_rules(Builder& b, const Table& table, const Instr& alu, const Root& root)
{
   const Context& context = b.rule_context;
   const Phase phase =
      context.depth < max_depth || context.phase != Phase::Early ? context.phase : Phase::Build;
   uint64_t second_level = 0;
   for (const Group& group : std::span(table.groups + root.first_group, root.num_groups)) {
      uint32_t candidates = group.in_phase[static_cast<unsigned>(phase)];
      const uint32_t* filter = table.filters + group.first_filter;
      for (unsigned i = 0; i < alu.num_sources && candidates;
           ++i, filter += table.num_source_classes)
         candidates &= filter[table.source_classes[static_cast<unsigned>(b[alu.source(i)].op)]];
      for (; candidates; candidates &= candidates - 1) {
         const Variant& variant =
            table.variants[group.first_variant + std::countr_zero(candidates)];
         if (variant.second_level && !second_level)
            second_level = second_level_of(b.shader, alu);
         if (variant.second_level & ~second_level)
            continue;
         const Value replacement = Match(b, table, alu).apply(variant);
         if (replacement && (root.is_lowered || !skips_flush(b.shader, alu, replacement)))
            return replacement;
      }
   }
   return {};
}

} // namespace

Value simplify(Builder& b, const Instr& alu)
{
   const Table& table = *b.shader.options.target.rules;
   const Root& root = table.root(alu.op);
   // A constant goes through an approximation like any other value, to get the same result.
   if (const Value constant = root.is_approximated ? Value{} : fold(b.shader, alu))
      return constant;
   return apply_rules(b, table, alu, root);
}

} // namespace halfpipe::nir::rules
