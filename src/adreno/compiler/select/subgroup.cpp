// Operations between invocations: derivatives, shuffles, votes, ballots and broadcasts.

#include "adreno/compiler/select/selector.h"
#include "adreno/compiler/stages.h"
#include "adreno/nir/target.h"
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

std::optional<Opcode> shuffle_opcode(Op op)
{
   switch (op) {
   case Op::shuffle_xor_adreno: return shfl_xor;
   case Op::shuffle_up_adreno: return shfl_rup;
   case Op::shuffle_down_adreno: return shfl_rdown;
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
   } else if (const std::optional<Opcode> shuffle = shuffle_opcode(instr.op)) {
      draft.code = {.opcode = *shuffle, .type = machine_type(nir::BaseType::Uint, half)};
      const Source distance = source(instr, 1);
      if (distance.is_immediate() && distance.bits <= uint32_t(gpu_.max_cat6_immediate))
         draft.code.src[0] = Operand::immediate(static_cast<int32_t>(distance.bits));
      else
         draft.sources[0] = {e_.in_register(distance)};
      draft.sources[1] = {operand()};
   } else if (instr.op == Op::load_subgroup_invocation) {
      require(gpu_.has_getfiberid);
      draft.code = {.opcode = getfiberid, .type = isa::Type::U32};
   } else if (instr.op == Op::elect) {
      draft.macro = Macro::Elect;
   } else if (instr.op == Op::read_first_invocation || instr.op == Op::read_first_where ||
              instr.op == Op::read_invocation_adreno) {
      require(instr.op != Op::read_invocation_adreno || gpu_.has_movs);
      draft.sources[0] = {operand()};
      set_broadcast(draft, instr);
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

/// Says which invocation to read.
void Selector::set_broadcast(Draft& draft, const nir::Instr& instr)
{
   draft.macro = Macro::ReadFirst;
   if (instr.op == Op::read_first_where) {
      const Predicate predicate = e_.predicate(source(instr, 1), subgroup_predicate);
      draft.code.src[1].neg = predicate.inverted;
      draft.sources[1] = {predicate.value};
   } else if (instr.op == Op::read_invocation_adreno) {
      const Source index = source(instr, 1);
      draft.code.opcode = movs;
      if (index.is_immediate()) {
         draft.code.src[1] = Operand::immediate(static_cast<int32_t>(index.bits % wide_wave_size));
      } else {
         draft.address = e_.index_register(e_.resize_integer(index.multi_use(), true));
         draft.code.src[1] = Operand::reg(isa::reg::a0, true);
      }
   }
}

void Selector::select_ballot(nir::Value value, const nir::Instr& instr)
{
   Draft draft(br);
   draft.macro = Macro::Ballot;
   if (shader_.as_constant(instr.source(0)) != 1) {
      const Predicate predicate = e_.predicate(source(instr, 0), subgroup_predicate);
      draft.code.src[0].neg = predicate.inverted;
      draft.sources[0] = {predicate.value};
   }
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
