// Only the newest GPUs multiply signed bytes by signed bytes, and the oldest have no dot product.

#include "adreno/nir/lower.h"
#include "compiler/nir/rewrite.h"

namespace halfpipe::nir {
namespace {

bool is_dot_product(const Instr& instr)
{
   return instr.op == Op::udot_4x8 || instr.op == Op::sudot_4x8 || instr.op == Op::sdot_4x8;
}

Value byte_at(Builder& b, Value word, unsigned shift, bool is_signed)
{
   return is_signed ? b.ishr(b.ishl(word, b.imm(24 - shift)), b.imm(24))
                    : b.iand(b.ushr(word, b.imm(shift)), b.imm(0xff));
}

Value from_products(Builder& b, const Instr& dot)
{
   Value sum = dot.source(2);
   for (const unsigned shift : {0, 8, 16, 24}) {
      const Value left = byte_at(b, dot.source(0), shift, dot.op != Op::udot_4x8);
      const Value right = byte_at(b, dot.source(1), shift, dot.op == Op::sdot_4x8);
      sum = b.iadd(b.imul24(left, right), sum);
   }
   return sum;
}

/// Flipping the sign bit of a signed byte gives an unsigned one that is 128 larger. A second dot
/// product takes that excess away again.
Value signed_from_mixed(Builder& b, const Instr& dot)
{
   const Value signs = b.imm(0x80808080);
   const Value biased = b.sudot_4x8(dot.source(0), b.ixor(dot.source(1), signs), dot.source(2));
   return b.isub(biased, b.sudot_4x8(dot.source(0), signs, b.imm(0)));
}

} // namespace

bool lower_dot_products(Shader& shader, const isa::GpuInfo& gpu)
{
   if (gpu.has_signed_dp4acc || !any_instr(shader, is_dot_product))
      return false;
   return rewrite(shader, [&](Builder& b, Value, Instr& instr) -> Rewritten {
      if (!is_dot_product(instr))
         return {};
      b.flags = {};
      if (!gpu.has_dp4acc && !gpu.has_dp2acc)
         return from_products(b, instr);
      return instr.op == Op::sdot_4x8 ? signed_from_mixed(b, instr) : Value{};
   });
}

} // namespace halfpipe::nir
