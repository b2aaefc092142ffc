// What the preamble pass must know of the Adreno.

#include "adreno/nir/preamble.h"

#include "adreno/nir/constant_file.h"
#include "compiler/nir/preamble/opt_preamble.h"

namespace halfpipe::adreno {
namespace {

using nir::Op;

// In instructions, with something for the wait that follows.
constexpr unsigned special_function_cost = 4;
constexpr unsigned indexed_constant_cost = 3;
constexpr unsigned load_cost = 8;

bool is_special_function(Op op)
{
   return op == Op::frcp || op == Op::frsq || op == Op::fsqrt || op == Op::fexp2 ||
          op == Op::flog2 || op == Op::fsin_adreno || op == Op::fcos_adreno;
}

class AdrenoPreamble final : public nir::PreambleTarget {
public:
   explicit AdrenoPreamble(const ConstantFile& constants) : constants_(constants) {}

   unsigned cost(const nir::Shader& shader, const nir::Instr& instr) const override
   {
      if (instr.is_alu()) {
         const bool is_modifier = instr.op == Op::fneg || instr.op == Op::fabs ||
                                  (instr.op == Op::inot && instr.bit_size == 1);
         return is_modifier ? 0 : is_special_function(instr.op) ? special_function_cost : 1;
      }
      if (reads_uniform_memory(instr) && constants_.origin(instr))
         return shader[uniform_offset(instr)].is_constant() ? 0 : indexed_constant_cost;
      const bool is_free = instr.op == Op::constant || instr.op == Op::undef ||
                           instr.op == Op::extract || instr.op == Op::descriptor ||
                           driver_value_of(instr);
      return is_free ? 0 : instr.op == Op::phi ? 1 : load_cost;
   }

   bool may_run_in_preamble(const nir::Shader&, const nir::Instr& instr) const override
   {
      return !instr.is(nir::Trait::Convergent) && instr.op != Op::load_sample_offset;
   }

   unsigned read_cost(const nir::Shader&, const nir::Instr& user, unsigned source) const override
   {
      return !user.is_alu() || is_special_function(user.op) ||
             (user.op == Op::bcsel && source == 0);
   }

private:
   const ConstantFile& constants_;
};

} // namespace

bool make_preamble(nir::Shader& shader, const isa::GpuInfo& gpu)
{
   ConstantFile constants(shader);
   constants.allocate(assured_constants(gpu, shader.info.stage));
   return nir::opt_preamble(shader, AdrenoPreamble(constants), constants.spare_words()) > 0;
}

} // namespace halfpipe::adreno
