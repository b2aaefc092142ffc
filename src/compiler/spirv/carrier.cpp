#include "compiler/spirv/carrier.h"

#include "compiler/spirv/pointers.h"

#include <bit>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using Kind = Carried::Operand::Kind;
using nir::Mode;

constexpr uint32_t max_results = 16;
/// What the passes must know of an access, lest they take it for dead.
constexpr nir::Access duties = nir::AccessFlag::Volatile | nir::AccessFlag::Coherent;

/// The writer decides anew on these two.
std::vector<std::vector<uint32_t>> kept_decorations(const Module& module, uint32_t id)
{
   std::vector<std::vector<uint32_t>> kept;
   module.for_each_decoration(id, [&](Instruction one) {
      const auto kind = one.as<spv::Decoration>(0);
      if (one.op() == OpDecorate && kind != spv::Decoration::RelaxedPrecision &&
          kind != spv::Decoration::NonUniform)
         kept.emplace_back(one.end() - one.num_operands(), one.end());
   });
   return kept;
}

/// 0 if its scalars differ in size.
unsigned common_size(const Type& type)
{
   std::optional<unsigned> common;
   for_each_scalar(type, [&](unsigned size) { common = common.value_or(size) == size ? size : 0; });
   return common.value_or(0);
}

bool gives_texels(const Instruction& in, const Type& result)
{
   return info(in.op()).topic == Topic::Image && in.op() != OpImageQueryLod &&
          result.scalar == Scalar::Float && result.bit_size == 32;
}

/// These step over pointers or compare them, so a pointer's own type matters: it has the stride.
bool needs_pointer_types(spv::Op op)
{
   return op == OpPtrAccessChain || op == OpInBoundsPtrAccessChain || op == OpPtrDiff ||
          op == OpPtrEqual || op == OpPtrNotEqual;
}

bool is_array_of_descriptors(const nir::Shader& shader, const nir::Instr& deref)
{
   const nir::Type& type = shader.types[deref.type()];
   return type.kind == nir::Type::Kind::Array &&
          (deref.mode() == Mode::Image ||
           ((Mode::Ubo | Mode::Ssbo).has(deref.mode()) &&
            shader.types[shader.types.innermost(type.element)].is_block));
}

} // namespace

uint32_t Carrier::number(const Carried& carried)
{
   const auto [entry, is_new] = numbers_.try_emplace(carried, origins.instructions.size());
   if (is_new)
      origins.instructions.push_back(carried);
   return entry->second;
}

void Carrier::add_operand(Draft& draft, uint32_t i)
{
   std::vector<Carried::Operand>& operands = draft.carried.operands;
   const uint32_t word = c_.in[i];
   if (!c_.in.is_id(i))
      return operands.push_back({Kind::Literal, word});
   const spv::Op definition = c_.module.definition(word).op();
   if (c_.module.is_global(word) && definition != OpVariable && definition != OpUndef &&
       definition != OpFunction)
      return operands.push_back({Kind::Declared, word});

   const Operand& operand = c_.arg(i);
   const bool takes_any_type = operand.type->kind == Type::Kind::Pointer &&
                               !is_physical(c_, *operand.type) && !needs_pointer_types(c_.in.op());
   const Scalars scalars = c_.scalars(operand);
   operands.push_back({Kind::Sources, takes_any_type ? 0 : operand.type->id,
                       static_cast<uint32_t>(scalars.size())});
   draft.sources.append(scalars);
   draft.access |= operand.access & duties;
}

/// Appends the scalars of the result, if there is one.
void Carrier::build(const Draft& draft, const Type* result, ScalarList& out)
{
   if (draft.sources.size() > limits::parameter_scalars ||
       (result && (result->num_scalars > max_results || !common_size(*result))))
      unsupported("{} on these types is not supported", name_of(draft.carried.op));

   Builder& b = c_.builder();
   ScalarList operands = draft.sources;
   operands.resize(operands.size() + nir::info(draft.op).num_indices);
   nir::Instr instr{.op = draft.op,
                    .bit_size = static_cast<uint8_t>(result ? common_size(*result) : 0),
                    .num_components = static_cast<uint8_t>(result ? result->num_scalars : 0),
                    .num_sources = static_cast<uint16_t>(draft.sources.size()),
                    .position = b.position,
                    .operands = operands.data()};
   instr.flags = b.flags & nir::meaningful_flags(instr);
   instr.set_origin(number(draft.carried));
   instr.set_base_type(draft.base_type);
   if (instr.has_index(nir::Index::modes)) {
      instr.set_modes(draft.modes);
      instr.set_access(draft.access);
   }
   out.append(b.components(b.add(instr)));
}

void Carrier::carry(Op as, nir::Modes modes)
{
   const Instruction in = c_.in;
   Draft draft{.op = as, .carried = {.op = in.op(), .type = in.type_id()}, .modes = modes};
   for (uint32_t i = 0; i < in.num_operands(); ++i)
      add_operand(draft, i);

   ScalarList results;
   if (as == Op::opaque_effect)
      return build(draft, nullptr, results);

   const Type& type = c_.result_type();
   c_.charge(type);
   draft.carried.decorations = kept_decorations(c_.module, in.result_id());
   // Its image operands may make a read volatile or coherent.
   if (in.op() == OpImageRead && in.num_operands() > 2)
      draft.access |= nir::AccessFlag::Coherent;
   if (gives_texels(in, type))
      draft.base_type = nir::BaseType::Float;
   if (type.is_struct() && !common_size(type) && nir::info(as).traits.has(nir::Trait::Pure)) {
      for (uint32_t i = 0; i < type.length; ++i) {
         draft.carried.member = i;
         build(draft, &type.child(i), results);
      }
   } else {
      build(draft, &type, results);
   }
   c_.define(results, Operand::Form::Plain, draft.access);
}

void Carrier::carry_components(uint32_t first)
{
   Draft draft{.op = Op::opaque_function, .carried = {.op = c_.in.op()}};
   for (uint32_t i = 0; i < first; ++i)
      add_operand(draft, i);
   const uint32_t origin = number(draft.carried);

   const Type& type = c_.result_type(Scalar::Float);
   ScalarList results;
   for (uint32_t component = 0; component < type.num_scalars; ++component) {
      nir::Values operands;
      for (uint32_t i = first; i < c_.in.num_operands(); ++i)
         operands.push_back(c_.arg(i, Scalar::Float, type.num_scalars, type.bit_size)[component]);
      if (operands.empty() || operands.size() > nir::OpInfo::max_alu_sources)
         fail("it has the wrong number of operands");
      results.push_back(c_.builder().opaque_function(type.bit_size, operands, {origin}));
   }
   c_.define(results);
}

/// `offset` is in bytes from the instruction's own pointer.
void Carrier::access_parts(Value deref, const Type& type, uint32_t offset, Scalars stored,
                           ScalarList& loaded)
{
   Builder& b = c_.builder();
   const bool is_store = c_.in.op() == OpStore;
   if (!type.bit_size) {
      for (uint32_t i = 0; i < type.length; ++i) {
         const uint32_t part_offset = offset + c_.shader.types[b[deref].type()].child_offset(i);
         const Type& part = type.child(i);
         access_parts(b.deref_child(deref, i), part, part_offset,
                      is_store ? stored.subspan(type.first_scalar_of(i), part.num_scalars) : stored,
                      loaded);
      }
      return;
   }

   Draft draft{.op = is_store ? Op::opaque_effect : Op::opaque_load,
               .carried = {.op = c_.in.op(), .type = is_store ? 0 : type.id},
               .sources = {deref},
               .modes = b[deref].mode(),
               .access = (c_.arg(0).access & duties) | access_operands(c_, is_store ? 2 : 1)};
   std::vector<Carried::Operand>& operands = draft.carried.operands;
   operands.push_back({Kind::Sources, 0, 1});
   if (is_store)
      operands.push_back({Kind::Sources, type.id, type.num_scalars});
   draft.sources.append(stored);

   const uint32_t mask_at = operands.size();
   for (uint32_t i = mask_at; i < c_.in.num_operands(); ++i)
      add_operand(draft, i);
   if (const uint32_t alignment = alignment_operand(c_, mask_at))
      operands[mask_at + 1].word = 1U << std::countr_zero(alignment | offset);
   build(draft, is_store ? nullptr : &type, loaded);
}

void Carrier::carry_access()
{
   const Operand& pointer = c_.arg(0);
   const Type& type = c_.pointee(*pointer.type);
   c_.charge(type);
   const Value deref = deref_of(c_, pointer);
   ScalarList loaded;
   if (c_.in.op() == OpStore)
      return access_parts(deref, type, 0, c_.scalars(c_.arg(1, type)), loaded);
   access_parts(deref, type, 0, {}, loaded);
   c_.define(loaded);
}

void Carrier::carry_constant()
{
   const Type& type = c_.result_type();
   c_.charge(type);
   const Carried copy{
      .op = OpCopyObject, .type = type.id, .operands = {{Kind::Declared, c_.in.result_id()}}};
   ScalarList results;
   build({.op = Op::opaque_arithmetic, .carried = copy}, &type, results);
   c_.define(results);
}

void Carrier::carry_copy(Value to, Value from, const Type& type)
{
   // SPIR-V copies only between equal types, and only local variables are sure to get those.
   if (!nir::local_modes.has(c_.shader[to].mode() | c_.shader[from].mode()))
      specialization.refuse(type.sized_by);
   const Carried::Operand pointer{Kind::Sources, 0, 1};
   ScalarList none;
   build({.op = Op::opaque_effect,
          .carried = {.op = OpCopyMemory, .operands = {pointer, pointer}},
          .sources = {to, from},
          .modes = nir::local_modes},
         nullptr, none);
}

bool Carrier::is_non_uniform(uint32_t id) const
{
   bool found = false;
   c_.module.for_each_decoration(id, [&](Instruction one) {
      found |= one.as<spv::Decoration>(0) == spv::Decoration::NonUniform;
   });
   return found;
}

Value Carrier::index_into(Value array, uint32_t i)
{
   const Value index = c_.index_arg(i);
   const bool may_differ = is_array_of_descriptors(c_.shader, c_.shader[array]) &&
                           !c_.shader[index].is_constant() &&
                           (is_non_uniform(c_.in[i]) || is_non_uniform(c_.in.result_id()));
   return may_differ ? c_.builder().non_uniform(c_.shader[index].bit_size, index) : index;
}

void Carrier::note_non_uniform_result()
{
   const uint32_t id = c_.in.result_id();
   if (!id || !is_non_uniform(id) || !c_.has_been_read(id))
      return;
   const Operand& result = c_.value(id);
   if (!result.type->is_handle() && result.type->kind != Type::Kind::Pointer)
      return;
   // Front ends decorate a sampled image if either of its parts differs.
   std::vector<uint32_t> arrays;
   for (const Value pointer : c_.scalars(result)) {
      const nir::Instr* step = &c_.shader[pointer];
      for (; step->op == Op::deref_array || step->op == Op::deref_struct;
           step = &c_.shader[step->source(0)]) {
         c_.work.charge(1);
         if (c_.shader[step->sources().back()].op == Op::non_uniform)
            return;
      }
      if (step->op == Op::deref_var)
         arrays.push_back(origins.variables.at_or_grow(step->variable()).id);
      else if (c_.in.op() != OpImageTexelPointer)
         arrays.push_back(0);
   }
   origins.non_uniform_arrays.insert(arrays.begin(), arrays.end());
}

} // namespace halfpipe::spirv
