#include "compiler/spirv/writer/value_types.h"

#include "compiler/nir/control_flow.h"

#include <ranges>

namespace halfpipe::spirv {
namespace {

using nir::BaseType;
using nir::Instr;
using nir::Mode;
using nir::Op;
using nir::Value;

std::optional<BaseType> base_of(Number number)
{
   switch (number) {
   case Number::Bool: return BaseType::Bool;
   case Number::Float: return BaseType::Float;
   case Number::Signed: return BaseType::Int;
   case Number::Unsigned: return BaseType::Uint;
   default: return std::nullopt;
   }
}

/// The operands that have the type of the operation.
std::span<const Value> alike_operands(const Operation& operation)
{
   const std::span<const Value> all = operation.operands;
   return operation.is_condition(0)     ? all.subspan(1)
          : operation.is_shift_count(1) ? all.first(1)
                                        : all;
}

} // namespace

ValueTypes::ValueTypes(const nir::Shader& shader, const Selection& selection,
                       const Origins& origins, Variables& variables, TypeTable& types)
   : shader_(shader), selection_(selection), origins_(origins), variables_(variables),
     types_(types), wishes_(shader.num_values()), known_(shader.num_values())
{
   std::vector<Value> order;
   for (const nir::BlockId block : nir::all_blocks(shader)) {
      for (const auto* list : {&shader[block].phis, &shader[block].instrs})
         order.insert(order.end(), list->begin(), list->end());
   }
   // The second round of each walk sees across the back edges of loops.
   for (int round = 0; round < 2; ++round) {
      for (const Value value : std::views::reverse(order))
         pass_wishes_on(value);
   }
   for (const bool is_last_round : {false, true}) {
      must_decide_ = is_last_round;
      for (const Value value : order)
         known_[value] = infer(value);
   }
}

void ValueTypes::pass_wishes_on(Value user)
{
   const Instr& instr = shader_[user];
   const Operation& operation = selection_[user];
   if (instr.op == Op::store_deref) {
      for (const Value value : instr.variadic_sources())
         wishes_[value] = shader_.types[shader_[instr.source(0)].type()].base;
   } else if (const std::optional<BaseType> base = base_of(operation.takes)) {
      for (const Value operand : alike_operands(operation))
         wishes_[operand] = base;
   } else if (operation || instr.op == Op::phi) {
      const bool needs_integers = operation.takes == Number::Integer;
      std::optional<BaseType> wish = instr.bit_size == 1 ? std::nullopt : wishes_[user];
      if (needs_integers && wish != BaseType::Uint)
         wish = BaseType::Int;
      for (const Value operand : operation ? alike_operands(operation) : instr.sources()) {
         if (!wishes_[operand])
            wishes_[operand] = wish;
      }
   } else if (instr.has_index(nir::Index::origin) && !is_arithmetic(instr)) {
      wish_for_carried(instr);
   }
}

void ValueTypes::wish_for_carried(const Instr& opaque)
{
   std::span<const Value> sources = opaque.sources();
   for (const Carried::Operand& operand : origins_.instructions[opaque.origin()].operands) {
      if (operand.count && operand.word) {
         for (const Value source : sources.first(operand.count))
            wishes_[source] = types_.base(operand.word);
      }
      sources = sources.subspan(operand.count);
   }
}

uint32_t ValueTypes::infer(Value value)
{
   const Instr& instr = shader_[value];
   if (const Operation& operation = selection_[value]) {
      return base_of(operation.gives)
                ? of_number(operation.gives, instr.bit_size)
                : of_flexible(value, alike_operands(operation), operation.gives);
   }
   if (is_arithmetic(instr) || !instr.num_components)
      return 0;
   if (instr.is(nir::Trait::Deref))
      return of_deref(instr);
   switch (instr.op) {
   case Op::phi: return of_flexible(value, instr.sources(), Number::Any);
   case Op::non_uniform: return as_integer(instr.source(0));
   case Op::extract: return types_.scalar_at(known_[instr.source(0)], instr.component());
   case Op::load_deref: return types_.pointee(known_[instr.source(0)]);
   default:
      if (!instr.is(nir::Trait::Opaque))
         fail("internal error: SPIR-V has no instruction for {}", instr.info().name);
      return of_carried(origins_.instructions[instr.origin()]);
   }
}

uint32_t ValueTypes::of_carried(const Carried& carried) const
{
   return carried.member ? types_.child(carried.type, *carried.member) : carried.type;
}

uint32_t ValueTypes::of_number(Number number, unsigned bit_size)
{
   return types_.scalar(base_of(number).value_or(BaseType::Uint), bit_size);
}

uint32_t ValueTypes::of_flexible(Value value, std::span<const Value> operands, Number number)
{
   for (const Value operand : operands) {
      const uint32_t type = known_[operand];
      if (type && (number == Number::Any || types_.is_integer(type)))
         return type;
   }
   const unsigned size = shader_[operands[0]].bit_size;
   const std::optional<BaseType> wish = wishes_[value];
   if (number == Number::Integer)
      return types_.scalar(wish == BaseType::Int ? BaseType::Int : BaseType::Uint, size);
   if (wish)
      return types_.scalar(*wish, size);
   // Halves are the one size that the source may not have had, and it then has no such integers.
   return must_decide_ ? types_.scalar(size == 16 && !types_.has_16bit_integers() ? BaseType::Float
                                                                                  : BaseType::Uint,
                                       size)
                       : 0;
}

uint32_t ValueTypes::of_deref(const Instr& deref)
{
   if (deref.op == Op::deref_var)
      return variables_[deref.variable()].pointer_type;
   if (deref.op == Op::deref_cast)
      return of_cast(deref);
   const uint32_t outer = known_[deref.source(0)];
   const uint32_t index = deref.op == Op::deref_struct ? deref.member() : 0;
   return types_.pointer(types_.storage(outer), types_.child(types_.pointee(outer), index));
}

/// The source's own casts are carried. So this one only restores what a variable or a phi has lost.
uint32_t ValueTypes::of_cast(const Instr& cast)
{
   const uint32_t given = known_[cast.source(0)];
   if (given && types_.is_pointer(given))
      return given;
   using enum spv::StorageClass;
   if (!(Mode::Global | Mode::Ssbo | Mode::Shared).has(cast.mode()))
      unsupported("choosing an image, a sampler or a local variable at run time is not supported");
   const spv::StorageClass storage = cast.mode() == Mode::Global ? PhysicalStorageBuffer
                                     : cast.mode() == Mode::Ssbo ? StorageBuffer
                                                                 : Workgroup;
   return types_.pointer(storage, variables_.source_type(cast.type()));
}

uint32_t ValueTypes::as_integer(Value value)
{
   const uint32_t own = known_[value];
   return own && types_.is_integer(own) ? own
                                        : types_.scalar(BaseType::Int, shader_[value].bit_size);
}

uint32_t ValueTypes::of_operand(Value value, unsigned operand)
{
   const Operation& operation = selection_[value];
   const Value source = operation.operands[operand];
   if (operation.is_shift_count(operand))
      return known_[source] ? as_integer(source) : known_[value];
   if (operation.is_condition(operand) || base_of(operation.takes))
      return of_number(operation.takes, shader_[source].bit_size);
   return operation.gives == operation.takes
             ? known_[value]
             : of_flexible(value, operation.operands, operation.takes);
}

} // namespace halfpipe::spirv
