// Reads each tree of float adds and multiplies as a polynomial with uniform coefficients, and
// builds it again if that takes fewer instructions, or as many in fewer cycles. So (x + u) * v
// becomes one multiply-add, and mix(u, v, t) another. An operand that is itself linear may be
// replaced by its terms, though it has other users: that is how two uniform matrices become one.

#include "compiler/nir/opt/float_tree.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/rewrite.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

/// Of terms that vary: a row of a 4x4 matrix, or a value that is only scaled and offset.
constexpr uint32_t max_linear_terms = 4;
constexpr uint32_t max_simple_terms = 1;

class Reassociator {
public:
   explicit Reassociator(Shader& shader)
      : shader_(shader), blocks_(all_blocks(shader)), facts_(shader, blocks_),
        root_of_(shader.num_values())
   {
   }

   bool run()
   {
      // Backwards, so that a tree is met at its root.
      for (size_t i = blocks_.size(); i-- > 0;) {
         const std::vector<Value>& instrs = shader_[blocks_[i]].instrs;
         for (size_t j = instrs.size(); j-- > 0;)
            read_tree(instrs[j]);
      }
      bool progress = false;
      for (uint32_t i = roots_.size(); i-- > 0;)
         progress |= improve(roots_[RootId(i)]);
      return progress && rewrite(shader_, [&](Builder& b, Value value, Instr& instr) -> Rewritten {
                const Root* root = root_at(value);
                if (!root || !root->is_improved)
                   return {};
                b.flags = root->flags;
                return build(Polynomial(terms_of(*root)), instr.bit_size, b, coefficients_,
                             facts_.surroundings);
             });
   }

private:
   using RootId = Id<struct RootTag>;
   struct Root {
      Value value;
      uint32_t first_term = 0;
      uint32_t num_terms = 0;
      uint32_t linear_terms = 0; ///< Those that vary. Too many if one is a product of such.
      uint32_t instructions = 0;
      Flags flags;
      bool is_compound = false;
      bool is_improved = false;
   };

   const Root* root_at(Value value) const
   {
      return root_of_[value] && roots_[root_of_[value]].value == value ? &roots_[root_of_[value]]
                                                                       : nullptr;
   }

   std::span<const Term> terms_of(const Root& root) const
   {
      return {terms_.data() + root.first_term, root.num_terms};
   }

   void set_terms(Root& root, const Polynomial& terms)
   {
      root.first_term = terms_.size();
      root.num_terms = terms.size();
      root.linear_terms = 0;
      for (const Term& term : terms)
         root.linear_terms += term.num_factors < 2 ? term.num_factors : max_linear_terms + 1;
      terms_.insert(terms_.end(), terms.begin(), terms.end());
   }

   void read_tree(Value value)
   {
      if (root_of_[value] || !facts_.varies(value) || shader_[value].op == Op::fneg ||
          !is_arithmetic(shader_[value]))
         return;
      const FloatTree tree(shader_, facts_, coefficients_, value);
      const RootId id =
         roots_.add({.value = value,
                     .instructions = tree.instructions,
                     .flags = tree.flags,
                     .is_compound =
                        tree.nodes.size() > 1 && (tree.instructions > 1 || tree.terms.size() < 2)});
      set_terms(roots_[id], tree.terms);
      for (const Value node : tree.nodes)
         root_of_[node] = id;
   }

   /// The tree whose terms could stand for `term`'s only factor, if it has at most `max_terms`.
   const Root* linear_operand(const Root& user, const Term& term, uint32_t max_terms) const
   {
      const Root* operand = term.num_factors == 1 ? root_at(term.factors[0]) : nullptr;
      if (!operand || !max_terms || operand->linear_terms > max_terms ||
          facts_.is_rounded(operand->value))
         return nullptr;
      const Instr& instr = shader_[operand->value];
      const bool fits = instr.block == shader_[user.value].block &&
                        operand->flags.has(Flag::Relaxed) == user.flags.has(Flag::Relaxed) &&
                        (operand->num_terms < 2 || may_distribute(term.coefficient, instr));
      return fits ? operand : nullptr;
   }

   uint32_t count_linear_operands(const Root& root, uint32_t max_terms) const
   {
      return std::ranges::count_if(
         terms_of(root), [&](const Term& term) { return linear_operand(root, term, max_terms); });
   }

   struct Form {
      Polynomial terms;
      Flags flags;
   };

   Form substitute(const Root& root, uint32_t max_terms)
   {
      Form form{.flags = root.flags};
      for (const Term& term : terms_of(root)) {
         const Root* operand = linear_operand(root, term, max_terms);
         if (!operand) {
            add_term(form.terms, term, coefficients_);
            continue;
         }
         form.flags &= operand->flags;
         for (Term part : terms_of(*operand)) {
            part.coefficient = coefficients_.multiply(term.coefficient, part.coefficient);
            add_term(form.terms, part, coefficients_);
         }
      }
      return form;
   }

   bool improve(Root& root)
   {
      Estimate best{instruction_cost * root.instructions, facts_.surroundings.ready[root.value]};
      std::optional<Form> chosen;
      const auto consider = [&](uint32_t max_terms, uint32_t cycles_to_save) {
         Form form = substitute(root, max_terms);
         const Estimate found = estimate(form.terms, shader_[root.value].bit_size, shader_,
                                         coefficients_, facts_.surroundings);
         if (!found.has_extreme_constant && std::pair(found.cost, found.ready + cycles_to_save) <=
                                               std::pair(best.cost, best.ready)) {
            best = found;
            chosen = std::move(form);
         }
      };

      // Going around an operand that may stay alive anyway costs registers and constants, so it
      // must save an instruction or at least a step of a chain.
      if (root.is_compound)
         consider(0, 1);
      const uint32_t linear = count_linear_operands(root, max_linear_terms);
      const uint32_t simple = linear ? count_linear_operands(root, max_simple_terms) : 0;
      if (simple)
         consider(max_simple_terms, addend_latency);
      if (linear > simple)
         consider(max_linear_terms, addend_latency);

      if (!chosen)
         return false;
      set_terms(root, chosen->terms);
      root.flags = chosen->flags;
      root.is_improved = true;
      return true;
   }

   Shader& shader_;
   const std::vector<BlockId> blocks_;
   const FloatFacts facts_;
   Coefficients coefficients_;
   IdVector<RootId, Root> roots_; ///< Last first.
   IdVector<Value, RootId> root_of_;
   std::vector<Term> terms_;
};

} // namespace

bool opt_reassociate(Shader& shader)
{
   return Reassociator(shader).run();
}

} // namespace halfpipe::nir
