#include "compiler/nir/opt/polynomial.h"

#include "compiler/nir/evaluate.h"

#include <algorithm>
#include <cmath>

namespace halfpipe::nir {

Coefficient Coefficients::of(const Shader& shader, Value uniform)
{
   const Instr& instr = shader[uniform];
   if (instr.is_constant())
      return {float_value(instr.bits(), instr.bit_size)};
   if (instr.op == Op::fneg)
      return {-1, nodes_.add({instr.source(0)})};
   return {1, nodes_.add({uniform})};
}

Coefficient Coefficients::multiply(Coefficient a, Coefficient b)
{
   if (!a.expression || !b.expression)
      return {a.scale * b.scale, a.expression ? a.expression : b.expression};
   return {a.scale * b.scale, nodes_.add({{}, Op::fmul, {1, a.expression}, {1, b.expression}})};
}

Coefficient Coefficients::add(Coefficient a, Coefficient b)
{
   if (match({1, a.expression}, {1, b.expression}))
      return {a.scale + b.scale, a.expression};
   if (a.scale == 0 || b.scale == 0)
      return a.scale == 0 ? b : a;
   return {1, nodes_.add({{}, Op::fadd, a, b})};
}

bool Coefficients::match(Coefficient a, Coefficient b) const
{
   const bool are_leaves = a.expression && b.expression && nodes_[a.expression].op == Op::undef &&
                           nodes_[b.expression].op == Op::undef;
   return std::fabs(a.scale) == std::fabs(b.scale) &&
          (are_leaves ? leaf(a) == leaf(b) : a.expression == b.expression);
}

Value Coefficients::build(Builder& b, Coefficient c, unsigned bit_size)
{
   if (!c.expression)
      return b.imm_float(c.scale, bit_size);
   Node& node = nodes_[c.expression];
   if (!node.value) {
      const Value first = build(b, node.a, bit_size);
      node.value = b.alu(node.op, first, build(b, node.b, bit_size));
   }
   return b.fmul(b.shader.resolve(node.value), b.imm_float(c.scale, bit_size));
}

void add_term(Polynomial& sum, const Term& term, Coefficients& coefficients)
{
   constexpr uint32_t window = 32;
   Term* const like =
      std::find_if(sum.end() - std::min(sum.size(), window), sum.end(),
                   [&](const Term& other) { return other.factors == term.factors; });
   if (like == sum.end())
      return sum.push_back(term);
   like->coefficient = coefficients.add(like->coefficient, term.coefficient);
   if (like->coefficient.scale == 0)
      sum.erase(like);
}

namespace {

/// The search for common factors takes the square of this.
constexpr uint32_t max_factored_terms = 24;

/// Sorts by the cycle in which each is ready. Ties keep their order, which std::sort and the heaps
/// would leave to the host's library, and lists that are nearly in order take no time.
template <typename Timed>
void sort_by_time(Timed& items)
{
   for (size_t i = 1; i < items.size(); ++i) {
      for (size_t j = i; j > 0 && items[j].ready < items[j - 1].ready; --j)
         std::swap(items[j], items[j - 1]);
   }
}

/// Finds the way to compute a polynomial. Without a builder it only counts.
class Evaluator {
public:
   Evaluator(Shader& shader, Builder* builder, unsigned bit_size, Coefficients& coefficients,
             const Surroundings& surroundings)
      : shader_(shader), b_(builder), bit_size_(bit_size), coefficients_(coefficients),
        surroundings_(surroundings)
   {
   }

   struct Operand {
      Value value;
      uint32_t ready = 0;
   };

   Operand sum(Polynomial terms)
   {
      SmallVector<Product, 8> products;
      while (const auto factor = best_common_factor(terms)) {
         const Operand rest = sum(take_multiples(terms, *factor));
         products.push_back({rest, factor->num_factors ? varying(factor->factors[0])
                                                       : uniform(factor->coefficient)});
      }
      Operands addends;
      for (const Term& term : terms) {
         if (term.num_factors == 0)
            addends.push_back(uniform(term.coefficient));
         else if (term.num_operands() == 1)
            addends.push_back(with_sign(varying(term.factors[0]), term.coefficient));
         else
            products.push_back(product(term));
      }
      if (!products.empty())
         accumulate(products, addends);
      reduce(Op::fadd, addends, 1);
      return addends.empty() ? uniform({0}) : addends[0];
   }

   Estimate totals;

private:
   using Operands = SmallVector<Operand, 8>;
   struct Product {
      Operand a;
      Operand b;
      uint32_t ready = std::max(a.ready, b.ready);
   };

   Operand varying(Value value)
   {
      return {b_ ? shader_.resolve(value) : value, surroundings_.ready[value]};
   }

   Operand uniform(Coefficient c)
   {
      const double size = std::fabs(c.scale);
      const auto [smallest, largest] =
         bit_size_ == 16 ? std::pair(0x1p-14, 0x1p15) : std::pair(0x1p-126, 0x1p127);
      totals.has_extreme_constant |= size != 0 && !(size >= smallest && size <= largest);
      return {b_ ? coefficients_.build(*b_, c, bit_size_) : Value{}};
   }

   Operand with_sign(Operand operand, Coefficient unit)
   {
      return {b_ && unit.scale < 0 ? b_->fneg(operand.value) : operand.value, operand.ready};
   }

   Operand combine(Op op, Operand a, Operand b)
   {
      totals.cost += instruction_cost;
      return {b_ ? b_->alu(op, a.value, b.value) : Value{},
              std::max(a.ready, b.ready) + alu_latency};
   }

   /// Joins the two earliest, until `remaining` are left.
   void reduce(Op op, Operands& operands, unsigned remaining)
   {
      sort_by_time(operands);
      while (operands.size() > remaining)
         join_earliest(op, operands);
   }

   void join_earliest(Op op, Operands& sorted)
   {
      const Operand first = take_earliest(sorted);
      sorted.push_back(combine(op, first, take_earliest(sorted)));
      sort_by_time(sorted);
   }

   static Operand take_earliest(Operands& sorted)
   {
      const Operand earliest = sorted.front();
      sorted.erase(sorted.begin());
      return earliest;
   }

   /// One chain of multiply-adds, which starts from the earliest addend and becomes one.
   void accumulate(std::span<Product> products, Operands& addends)
   {
      sort_by_time(products);
      sort_by_time(addends);
      // Addends that come before any product meet first, so that the chain ends the sum.
      while (addends.size() > 1 && addends[1].ready + addend_latency <= products[0].ready)
         join_earliest(Op::fadd, addends);
      const bool starts_bare = addends.empty();
      Operand total =
         starts_bare ? combine(Op::fmul, products[0].a, products[0].b) : take_earliest(addends);
      for (const Product& product : products.subspan(starts_bare)) {
         totals.cost += instruction_cost;
         total.ready = std::max(product.ready + alu_latency, total.ready + addend_latency);
         if (b_)
            total.value = b_->fadd(b_->fmul(product.a.value, product.b.value), total.value);
      }
      addends.push_back(total);
   }

   /// All of a term but its last multiply.
   Product product(const Term& term)
   {
      Operands operands;
      for (const Value factor : std::span(term.factors).first(term.num_factors))
         operands.push_back(varying(factor));
      if (!term.coefficient.is_unit())
         operands.push_back(uniform(term.coefficient));
      if (operands.size() > 2)
         multiply_shared_pair(term, operands);
      reduce(Op::fmul, operands, 2);
      return {operands[0],
              term.coefficient.is_unit() ? with_sign(operands[1], term.coefficient) : operands[1]};
   }

   /// A vector times two scalars needs their product only once.
   void multiply_shared_pair(const Term& term, Operands& operands)
   {
      Values keys(std::span(term.factors).first(term.num_factors));
      if (const Coefficient c = term.coefficient; !c.expression && !c.is_unit())
         keys.push_back(shader_.constant(float_bits(c.scale, bit_size_), bit_size_));
      else if (std::fabs(c.scale) == 1 && coefficients_.leaf(c))
         keys.push_back(coefficients_.leaf(c));

      size_t most = 1;
      std::pair<uint32_t, uint32_t> best;
      for (uint32_t j = 1; j < keys.size(); ++j) {
         for (uint32_t i = 0; i < j; ++i) {
            const size_t count =
               std::ranges::equal_range(surroundings_.pairs, Surroundings::pair(keys[i], keys[j]))
                  .size();
            if (count > most) {
               most = count;
               best = {i, j};
            }
         }
      }
      if (most == 1)
         return;
      operands[best.first] = combine(Op::fmul, operands[best.first], operands[best.second]);
      operands.erase(operands.begin() + best.second);
      totals.cost -= instruction_cost / 2;
   }

   // A factor is a term with one operand: a value, or else a coefficient.

   bool divides(const Term& factor, const Term& term) const
   {
      if (term.num_operands() < 2)
         return false;
      return factor.num_factors ? std::ranges::count(term.factors, factor.factors[0]) > 0
                                : coefficients_.match(factor.coefficient, term.coefficient);
   }

   /// Taking a factor out costs a multiply, and saves one in each term of more than two operands.
   /// A term of two becomes a plain addend, which saves the bare multiply that starts a chain.
   int gain(const Term& factor, const Polynomial& terms) const
   {
      int long_terms = 0;
      bool has_short_term = false;
      for (const Term& term : terms) {
         if (divides(factor, term)) {
            long_terms += term.num_operands() > 2;
            has_short_term |= term.num_operands() == 2;
         }
      }
      return long_terms + has_short_term - 1;
   }

   std::optional<Term> best_common_factor(const Polynomial& terms) const
   {
      std::optional<Term> best;
      int best_gain = 0;
      const auto consider = [&](const Term& factor) {
         if (const int saved = gain(factor, terms); saved > best_gain) {
            best_gain = saved;
            best = factor;
         }
      };
      for (const Term& term : terms) {
         if (term.num_operands() < 3 || terms.size() > max_factored_terms)
            continue;
         if (!term.coefficient.is_unit())
            consider({term.coefficient});
         for (const Value factor : std::span(term.factors).first(term.num_factors))
            consider({{}, 1, {factor}});
      }
      return best;
   }

   /// Removes the terms that a factor divides, and returns their quotients.
   Polynomial take_multiples(Polynomial& terms, const Term& factor) const
   {
      Polynomial quotients;
      for (Term term : std::exchange(terms, {})) {
         if (!divides(factor, term)) {
            terms.push_back(term);
            continue;
         }
         if (factor.num_factors) {
            *std::ranges::find(term.factors, factor.factors[0]) = {};
            std::ranges::sort(term.factors);
            --term.num_factors;
         } else {
            term.coefficient = {term.coefficient.scale == factor.coefficient.scale ? 1.0 : -1.0};
         }
         quotients.push_back(term);
      }
      return quotients;
   }

   Shader& shader_;
   Builder* b_;
   unsigned bit_size_;
   Coefficients& coefficients_;
   const Surroundings& surroundings_;
};

} // namespace

Estimate estimate(const Polynomial& sum, unsigned bit_size, Shader& shader,
                  Coefficients& coefficients, const Surroundings& surroundings)
{
   Evaluator evaluator(shader, nullptr, bit_size, coefficients, surroundings);
   evaluator.totals.ready = evaluator.sum(sum).ready;
   return evaluator.totals;
}

Value build(const Polynomial& sum, unsigned bit_size, Builder& b, Coefficients& coefficients,
            const Surroundings& surroundings)
{
   return Evaluator(b.shader, &b, bit_size, coefficients, surroundings).sum(sum).value;
}

} // namespace halfpipe::nir
