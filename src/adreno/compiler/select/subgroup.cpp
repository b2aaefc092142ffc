// Operations between invocations: derivatives, quad shuffles, votes, ballots and broadcasts.

#include "adreno/compiler/select/selector.h"
#include "adreno/compiler/stages.h"
#include "util/error.h"

namespace halfpipe::adreno {
namespace {

using enum Opcode;
using nir::Op;

/// The operations within a quad, which the texture unit performs.
std::optional<Opcode> quad_opcode(Op op)
{
   switch (op) {
   case Op::ddx: return dsx;
   case Op::ddy: return dsy;
   case Op::ddx_fine: return dsxpp_1;
   case Op::ddy_fine: return dsypp_1;
   case Op::quad_broadcast: return quad_shuffle_brcst;
   case Op::quad_swap_horizontal: return quad_shuffle_horiz;
   case Op::quad_swap_vertical: return quad_shuffle_vert;
   case Op::quad_swap_diagonal: return quad_shuffle_diag;
   default: return std::nullopt;
   }
}

} // namespace

void Selector::need_helpers(Program::Helpers helpers)
{
   if (has_helper_invocations(shader_.info.stage))
      program_.helpers = std::max(program_.helpers, helpers);
}

Source Selector::select_subgroup_op(const nir::Instr& instr)
{
   const bool half = instr.bit_size < 32;
   const auto operand = [&] {
      return e_.in_register(instr.bit_size == 1 ? e_.resize_boolean(source(instr, 0), true)
                                                : source(instr, 0));
   };
   const auto require = [&](bool has) {
      if (!has)
         unsupported("the {} has no subgroup operation '{}'", gpu_.product_name, instr.info().name);
   };

   Draft draft = move_draft(function_.add_value(class_of(half)), half);
   if (const std::optional<Opcode> opcode = quad_opcode(instr.op)) {
      const bool is_shuffle = instr.is(nir::Trait::Subgroup);
      const bool is_coarse = opcode == dsx || opcode == dsy;
      require(!is_shuffle || gpu_.has_subgroup_shuffles);
      need_helpers(is_coarse ? Program::Helpers::Coarse : Program::Helpers::All);
      draft.code = {.opcode = *opcode,
                    .type =
                       machine_type(is_shuffle ? nir::BaseType::Uint : nir::BaseType::Float, half)};
      draft.macro = is_shuffle || is_coarse ? Macro::None : Macro::FineDerivative;
      draft.sources[0] = {operand()};
      if (opcode == quad_shuffle_brcst)
         draft.sources[1] = {e_.in_register(e_.resize_integer(source(instr, 1), half))};
   } else if (instr.op == Op::brcst_active_adreno) {
      require(gpu_.has_subgroup_shuffles);
      draft.code = {.opcode = brcst_active,
                    .type = machine_type(nir::BaseType::Uint, half),
                    .width = static_cast<uint16_t>(instr.cluster_size())};
      draft.sources[0] = {operand()};
      draft.sources[1] = {e_.in_register(source(instr, 1))};
   } else if (instr.op == Op::load_subgroup_invocation) {
      require(gpu_.has_getfiberid);
      draft.code = {.opcode = getfiberid, .type = isa::Type::U32};
   } else if (instr.op == Op::elect) {
      draft.macro = Macro::Elect;
   } else if (instr.op == Op::read_first_invocation || instr.op == Op::read_first_where) {
      draft.macro = Macro::ReadFirst;
      draft.sources[0] = {operand()};
      if (instr.op == Op::read_first_where) {
         const Predicate predicate = e_.predicate(source(instr, 1), subgroup_predicate);
         draft.code.src[1].neg = predicate.inverted;
         draft.sources[1] = {predicate.value};
      }
   } else if (instr.op == Op::vote_any || instr.op == Op::vote_all) {
      const Predicate predicate = e_.predicate(source(instr, 0), subgroup_predicate);
      draft.macro = Macro::Vote;
      draft.code = {.opcode = instr.op == Op::vote_any ? bany : ball};
      draft.code.src[0].neg = predicate.inverted;
      draft.sources[0] = {predicate.value};
   } else {
      refuse(instr);
   }
   e_.emit(draft);
   return e_.as_source(draft.defs[0]);
}

void Selector::select_ballot(nir::Value value, const nir::Instr& instr)
{
   const Predicate predicate = e_.predicate(source(instr, 0), subgroup_predicate);
   Draft draft(br);
   draft.macro = Macro::Ballot;
   draft.code.src[0].neg = predicate.inverted;
   draft.sources[0] = {predicate.value};
   draft.defs = e_.new_vector(4, false);
   e_.emit(draft);
   define(value, draft.defs);
}

void Selector::select_sample_offset(nir::Value value, const nir::Instr& instr)
{
   Draft draft(rgetpos);
   draft.defs = e_.new_vector(2, false);
   draft.sources[0] = {e_.in_register(source(instr, 0))};
   e_.emit(draft);
   define(value, draft.defs);
}

} // namespace halfpipe::adreno
