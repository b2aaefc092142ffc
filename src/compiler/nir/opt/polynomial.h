// A sum of products whose coefficients are the same for a whole draw, and the cheapest way found to
// compute it. Arithmetic on coefficients is free, since it goes to the preamble.

#pragma once

#include "compiler/nir/builder.h"

namespace halfpipe::nir {

/// `scale` times an expression of uniform values, which is built only if it is used.
struct Coefficient {
   double scale = 1;
   Id<struct CoefficientTag> expression; ///< None for a constant.

   bool is_unit() const { return !expression && (scale == 1 || scale == -1); }
   Coefficient operator-() const { return {-scale, expression}; }
};

class Coefficients {
public:
   Coefficient of(const Shader& shader, Value uniform);
   Coefficient multiply(Coefficient a, Coefficient b);
   Coefficient add(Coefficient a, Coefficient b);

   /// The value that the expression is, if it is just one.
   Value leaf(Coefficient c) const { return c.expression ? nodes_[c.expression].value : Value{}; }
   /// Whether they are known to be equal but for their signs.
   bool match(Coefficient a, Coefficient b) const;
   Value build(Builder& b, Coefficient c, unsigned bit_size);

private:
   struct Node {
      Value value; ///< Of a leaf, or of a node that has been built.
      Op op = Op::undef;
      Coefficient a;
      Coefficient b;
   };
   IdVector<decltype(Coefficient::expression), Node> nodes_;
};

struct Term {
   static constexpr unsigned max_factors = 4;

   Coefficient coefficient;
   uint32_t num_factors = 0;
   std::array<Value, max_factors> factors; ///< Sorted, and not uniform.

   /// How many values are multiplied.
   uint32_t num_operands() const { return num_factors + !coefficient.is_unit(); }
};

using Polynomial = SmallVector<Term, 8>;

/// Merges it with a like term, if one is near.
void add_term(Polynomial& sum, const Term& term, Coefficients& coefficients);

/// What the code around a polynomial is like.
struct Surroundings {
   /// The cycle in which each value could first be read, on a machine of unlimited width.
   IdVector<Value, uint32_t> ready;
   /// Each two values that are factors of one product, as often as that happens. Sorted.
   std::vector<uint64_t> pairs;

   static uint64_t pair(Value a, Value b)
   {
      return uint64_t{std::min(a, b).index} << 32 | std::max(a, b).index;
   }
};

/// Between two dependent instructions, and into the addend of a multiply-add, which is read late.
constexpr uint32_t alu_latency = 4;
constexpr uint32_t addend_latency = 2;

/// A product that others may share counts half.
constexpr uint32_t instruction_cost = 2;

struct Estimate {
   uint32_t cost = 0;
   uint32_t ready = 0;
   bool has_extreme_constant = false; ///< One that has overflowed or vanished.
};

Estimate estimate(const Polynomial& sum, unsigned bit_size, Shader& shader,
                  Coefficients& coefficients, const Surroundings& surroundings);

/// Builds multiplies and adds, in the shape from which the late rules make multiply-adds.
Value build(const Polynomial& sum, unsigned bit_size, Builder& b, Coefficients& coefficients,
            const Surroundings& surroundings);

} // namespace halfpipe::nir
