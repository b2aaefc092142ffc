// Reads each tree of float adds and multiplies as a polynomial with uniform coefficients, and
// builds it again if that takes fewer instructions, or as many in fewer cycles. So (x + u) * v
// becomes one multiply-add, mix(u, v, t) another, and two uniform matrices become one.
//
// Trees are found backwards, from their roots, and rebuilt in a second walk.

#include "compiler/nir/analysis/use_counts.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/opt/polynomial.h"
#include "compiler/nir/preamble/per_draw.h"
#include "compiler/nir/rewrite.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

constexpr uint32_t texture_latency = 32;
/// How far a tree is followed into values that it shares with others.
constexpr unsigned max_shared_nodes = 64;
/// How far back a like term is sought.
constexpr uint32_t max_like_distance = 32;
/// Coefficients are built by recursion, and nest as deep as the tree is large.
constexpr unsigned max_nodes = 256;

bool is_arithmetic(const Instr& instr)
{
   return instr.op == Op::fneg ||
          ((instr.op == Op::fadd || instr.op == Op::fmul) && instr.flags.has(Flag::Reassociate));
}

/// What is known of each value before anything changes.
class Facts {
public:
   Facts(const Shader& shader, std::span<const BlockId> blocks)
      : uses(count_uses(shader)), shader_(shader), varies_(shader.num_values()),
        is_rounded_(shader.num_values()), scaled_uses_(shader.num_values())
   {
      surroundings.ready.resize(shader.num_values());
      for (const BlockId block : blocks) {
         for (const Value phi : shader[block].phis)
            varies_[phi] = true;
         for (const Value value : shader[block].instrs)
            note(value, shader[value]);
      }
      std::ranges::sort(surroundings.pairs);
   }

   bool varies(Value value) const { return varies_[value]; }
   /// Whether every use multiplies it by a uniform, so that all its users can do without it.
   bool is_only_scaled(Value value) const { return scaled_uses_[value] == uses[value]; }

   /// x - floor(x) stays within [0, 1] only if both read the very same x.
   bool is_rounded(Value value) const { return is_rounded_[value]; }

   /// The multiply that becomes one instruction with an add of `value`, if any.
   const Instr* fusable_product(Value value) const
   {
      if (shader_[value].op == Op::fneg && uses[value] == 1)
         value = shader_[value].source(0);
      return shader_[value].op == Op::fmul && uses[value] == 1 && varies(value) ? &shader_[value]
                                                                                : nullptr;
   }

   const UseCounts uses;
   Surroundings surroundings;

private:
   void note(Value value, const Instr& instr)
   {
      varies_[value] =
         std::ranges::any_of(instr.sources(), [&](Value source) { return varies(source); }) ||
         !is_same_for_draw(shader_, instr) || instr.is(Trait::Texture);
      if (!varies(value))
         return;
      surroundings.ready[value] = ready_time(instr);
      if (instr.op == Op::ffloor || instr.op == Op::ftrunc || instr.op == Op::fround_even ||
          instr.op == Op::fceil)
         is_rounded_[instr.source(0)] = true;
      if (instr.op != Op::fmul)
         return;
      for (unsigned i = 0; i < 2; ++i) {
         const Value other = instr.source(1 - i);
         scaled_uses_[instr.source(i)] += !varies(other);
         if (const Instr* inner = fusable_product(instr.source(i))) {
            for (const Value factor : inner->sources())
               surroundings.pairs.push_back(Surroundings::pair(factor, other));
         }
      }
   }

   uint32_t ready_time(const Instr& instr) const
   {
      const auto& ready = surroundings.ready;
      for (unsigned i = 0; i < 2 && instr.op == Op::fadd; ++i) {
         if (fusable_product(instr.source(i)))
            return std::max(ready[instr.source(i)], ready[instr.source(1 - i)] + addend_latency);
      }
      uint32_t latest = 0;
      for (const Value source : instr.sources())
         latest = std::max(latest, ready[source]);
      switch (instr.op) {
      case Op::extract:
      case Op::fneg:
      case Op::fabs:
      case Op::fsat: return latest;
      case Op::frcp:
      case Op::frsq:
      case Op::fsqrt:
      case Op::fexp2:
      case Op::flog2: return latest + 4 * alu_latency;
      default:
         return latest + (instr.is(Trait::Texture) || instr.is(Trait::Reads) ? texture_latency
                                                                             : alu_latency);
      }
   }

   const Shader& shader_;
   IdVector<Value, uint8_t> varies_;
   IdVector<Value, uint8_t> is_rounded_;
   IdVector<Value, uint32_t> scaled_uses_;
};

/// Which values with other users a tree is followed into. Those are only ever taken as linear.
enum class Reach : uint8_t { Own, OnlyScaled, Shared };

/// A tree as a polynomial.
class Tree {
public:
   Tree(const Shader& shader, const Facts& facts, Coefficients& coefficients, Value root,
        Reach reach)
      : flags(float_freedoms | Flag::Relaxed), shader_(shader), facts_(facts),
        coefficients_(coefficients), root_(root), reach_(reach)
   {
      pending_.push_back({root, {}, true});
      while (!pending_.empty()) {
         const Part part = pending_.back();
         pending_.pop_back();
         expand(part);
      }
      Term* const end = std::remove_if(
         terms.begin(), terms.end(), [](const Term& term) { return term.coefficient.scale == 0; });
      terms.resize(end - terms.begin());
   }

   Polynomial terms;
   Flags flags;                  ///< What all its instructions permit.
   SmallVector<Value, 16> owned; ///< The instructions that die with it.
   uint32_t instructions = 0;    ///< What those cost, once multiply-adds are formed.
   Reach wanted = Reach::Own;    ///< The least reach that would have found more.

private:
   struct Part {
      Value value;
      Coefficient coefficient;
      bool is_owned; ///< Whether all above it dies.
   };

   bool is_private(Value value) const
   {
      return value == root_ ||
             (facts_.uses[value] == 1 && shader_[value].block == shader_[root_].block);
   }

   bool can_enter(Value value) const
   {
      const Instr& instr = shader_[value];
      return facts_.varies(value) && is_arithmetic(instr) && owned.size() < max_nodes &&
             (instr.op == Op::fneg ||
              instr.flags.has(Flag::Relaxed) == shader_[root_].flags.has(Flag::Relaxed));
   }

   bool may_share(const Part& part)
   {
      const Instr& instr = shader_[part.value];
      if (instr.op == Op::fneg)
         return true;
      const bool is_linear =
         instr.op == Op::fadd || !facts_.varies(instr.source(0)) || !facts_.varies(instr.source(1));
      if (!is_linear || facts_.is_rounded(part.value) || instr.block != shader_[root_].block ||
          ++shared_nodes_ > max_shared_nodes)
         return false;
      const Reach needed = is_private(part.value) || facts_.is_only_scaled(part.value)
                              ? Reach::OnlyScaled
                              : Reach::Shared;
      if (needed > reach_)
         wanted = wanted == Reach::Own ? needed : std::min(wanted, needed);
      return needed <= reach_;
   }

   /// In 16 bits, (x - 2000) * 100 is in range where x * 100 is not.
   bool may_distribute(const Part& part) const
   {
      const Instr& instr = shader_[part.value];
      return part.coefficient.is_unit() ||
             (instr.bit_size == 32 && !instr.flags.has(Flag::Relaxed));
   }

   void enter(Value value, bool is_owned)
   {
      const Instr& instr = shader_[value];
      if (instr.op != Op::fneg)
         flags &= instr.flags;
      if (!is_owned)
         return;
      owned.push_back(value);
      const bool fuses =
         instr.op == Op::fadd && std::ranges::any_of(instr.sources(), [&](Value source) {
            return facts_.fusable_product(source);
         });
      instructions += instr.op != Op::fneg && !fuses;
   }

   void expand(Part part)
   {
      if (!facts_.varies(part.value))
         return add(
            {coefficients_.multiply(part.coefficient, coefficients_.of(shader_, part.value))});

      const Instr& instr = shader_[part.value];
      part.is_owned &= is_private(part.value);
      if (!can_enter(part.value) || (instr.op == Op::fadd && !may_distribute(part)) ||
          (!part.is_owned && !may_share(part)))
         return add({part.coefficient, 1, {part.value}});

      enter(part.value, part.is_owned);
      if (instr.op == Op::fmul)
         return expand_product(part);
      for (const Value source : instr.sources())
         pending_.push_back(
            {source, instr.op == Op::fneg ? -part.coefficient : part.coefficient, part.is_owned});
   }

   void expand_product(const Part& part)
   {
      Term term{part.coefficient};
      Values factors(shader_[part.value].sources());
      while (!factors.empty()) {
         const Value factor = factors.back();
         factors.pop_back();
         const Instr& instr = shader_[factor];
         const bool is_owned = part.is_owned && is_private(factor);
         const bool has_room = term.num_factors + factors.size() + 2 <= Term::max_factors;
         if (!facts_.varies(factor)) {
            term.coefficient =
               coefficients_.multiply(term.coefficient, coefficients_.of(shader_, factor));
         } else if (can_enter(factor) && ((instr.op == Op::fneg && is_owned) ||
                                          (instr.op == Op::fmul && is_owned && has_room))) {
            enter(factor, true);
            factors.append(instr.sources());
            term.coefficient = instr.op == Op::fneg ? -term.coefficient : term.coefficient;
         } else {
            term.factors[term.num_factors++] = factor;
         }
      }
      if (term.num_factors == 1)
         return pending_.push_back({term.factors[0], term.coefficient, part.is_owned});
      std::ranges::sort(term.factors);
      add(term);
   }

   void add(const Term& term)
   {
      Term* const first = terms.end() - std::min(terms.size(), max_like_distance);
      Term* const like = std::find_if(
         first, terms.end(), [&](const Term& other) { return other.factors == term.factors; });
      if (like == terms.end())
         terms.push_back(term);
      else
         like->coefficient = coefficients_.add(like->coefficient, term.coefficient);
   }

   const Shader& shader_;
   const Facts& facts_;
   Coefficients& coefficients_;
   Value root_;
   Reach reach_;
   unsigned shared_nodes_ = 0;
   SmallVector<Part, 16> pending_;
};

class Reassociator {
public:
   explicit Reassociator(Shader& shader)
      : shader_(shader), blocks_(all_blocks(shader)), facts_(shader, blocks_),
        is_taken_(shader.num_values())
   {
   }

   bool run()
   {
      for (size_t i = blocks_.size(); i-- > 0;) {
         const std::vector<Value>& instrs = shader_[blocks_[i]].instrs;
         for (size_t j = instrs.size(); j-- > 0;)
            consider(instrs[j]);
      }
      if (choices_.empty())
         return false;
      return rewrite(shader_, [&](Builder& b, Value value, Instr& instr) -> Rewritten {
         if (choices_.empty() || choices_.back().root != value)
            return {};
         b.flags = choices_.back().flags;
         const Value result =
            build(choices_.back().terms, instr.bit_size, b, coefficients_, facts_.surroundings);
         choices_.pop_back();
         return result;
      });
   }

private:
   struct Choice {
      Value root;
      Flags flags;
      Polynomial terms;
   };

   void consider(Value root)
   {
      const Instr& instr = shader_[root];
      if (instr.op == Op::fneg || !is_arithmetic(instr) || !facts_.varies(root) || is_taken_[root])
         return;
      const auto is_leaf = [&](Value source) {
         return !facts_.varies(source) || !is_arithmetic(shader_[source]);
      };
      if (std::ranges::all_of(instr.sources(), is_leaf))
         return;

      std::optional<Choice> choice;
      Estimate best;
      for (Reach reach = Reach::Own;;) {
         const Tree tree(shader_, facts_, coefficients_, root, reach);
         if (reach == Reach::Own) {
            best = {2 * tree.instructions, facts_.surroundings.ready[root]};
            for (const Value value : tree.owned)
               is_taken_[value] = true;
         }
         const Estimate found =
            estimate(tree.terms, instr.bit_size, shader_, coefficients_, facts_.surroundings);
         if (is_better(found, best, reach)) {
            best = found;
            choice = {root, tree.flags, tree.terms};
         }
         if (tree.wanted == Reach::Own)
            break;
         reach = tree.wanted;
      }
      if (choice)
         choices_.push_back(std::move(*choice));
   }

   /// Going around a value that may stay alive anyway costs registers and constants, so it must
   /// save an instruction or a whole step of a chain.
   static bool is_better(const Estimate& found, const Estimate& best, Reach reach)
   {
      if (found.has_extreme_constant || found.cost != best.cost)
         return !found.has_extreme_constant && found.cost < best.cost;
      return found.ready + (reach == Reach::Shared ? alu_latency : 1) <= best.ready;
   }

   Shader& shader_;
   const std::vector<BlockId> blocks_;
   const Facts facts_;
   Coefficients coefficients_;
   IdVector<Value, uint8_t> is_taken_; ///< By a tree whose root comes later.
   std::vector<Choice> choices_;       ///< Last first.
};

} // namespace

bool opt_reassociate(Shader& shader)
{
   return Reassociator(shader).run();
}

} // namespace halfpipe::nir
