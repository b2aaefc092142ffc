#include "compiler/spirv/writer/instructions.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using nir::Instr;
using nir::Op;
using nir::Value;
using nir::Values;

/// From this version on, one condition may select between two vectors.
constexpr uint32_t scalar_condition_version = 0x10400;

bool is_splat(const Values& values)
{
   return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
}

} // namespace

InstructionWriter::InstructionWriter(nir::Shader& shader, const Origins& origins,
                                     Declarations& declarations, Variables& variables, Code& code)
   : shader_(shader), origins_(origins), declarations_(declarations), code_(code),
     types_(declarations), selection_(select_operations(shader, origins)),
     value_types_(shader, selection_, origins, variables, types_),
     packs_(vectorize(shader, selection_, origins, value_types_, types_)),
     operands_(shader, origins, declarations, variables, value_types_, code)
{
}

void InstructionWriter::write(Value value)
{
   const Instr& instr = shader_[value];
   if (instr.op == Op::extract)
      return operands_.define_extract(value);
   const bool is_written_elsewhere =
      is_arithmetic(instr) && (!selection_[value] || packs_.last(value) != value);
   if (is_written_elsewhere || instr.is(nir::Trait::Deref))
      return;

   code_.set_position(instr.position);
   const uint32_t type = value_types_[value];
   if (is_arithmetic(instr))
      return write_operation(packs_.members(value));
   switch (instr.op) {
   case Op::load_deref: {
      const uint32_t pointer = operands_(value_types_[instr.source(0)], instr.source(0));
      return define({value}, code_.value(OpLoad, type, WordList{pointer}), type);
   }
   case Op::store_deref: {
      const uint32_t pointer_type = value_types_[instr.source(0)];
      const uint32_t stored = operands_(types_.pointee(pointer_type), instr.variadic_sources());
      return code_.statement(OpStore, {operands_(pointer_type, instr.source(0)), stored});
   }
   case Op::non_uniform: {
      const uint32_t id =
         code_.value(OpCopyObject, type, WordList{operands_(type, instr.source(0))});
      declarations_.mark(id, spv::Decoration::NonUniform);
      return operands_.define(value, id, type);
   }
   default:
      if (!instr.is(nir::Trait::Opaque))
         fail("internal error: SPIR-V has no instruction for {}", instr.info().name);
      write_carried(value);
   }
}

uint32_t InstructionWriter::condition(Value value)
{
   return operands_(types_.scalar(nir::BaseType::Bool, 1), value);
}

uint32_t InstructionWriter::pack_type(const Values& members)
{
   return types_.vector(value_types_[members[0]], members.size());
}

/// Once halves are real, no mark is left to the driver.
void InstructionWriter::define(const Values& members, uint32_t id, uint32_t type)
{
   for (uint32_t i = 0; i < members.size(); ++i)
      operands_.define(members[i], id, type, i);
   // A select of constants may have been given an integer type.
   const std::optional<nir::BaseType> base = types_.base(type);
   if (shader_.options.preserve_mediump && shader_[members[0]].flags.has(nir::Flag::Relaxed) &&
       (base == nir::BaseType::Float || base == nir::BaseType::Bool))
      declarations_.mark(id, spv::Decoration::RelaxedPrecision);
}

/// For the type of a phi or a select.
void InstructionWriter::check_choice(uint32_t type) const
{
   using enum spv::StorageClass;
   if (!types_.is_pointer(type))
      return;
   const spv::StorageClass storage = types_.storage(type);
   if (storage != StorageBuffer && storage != Workgroup && storage != PhysicalStorageBuffer)
      unsupported("choosing between pointers to {} memory is not supported", name_of(storage));
}

// Arithmetic.

uint32_t InstructionWriter::operand_of_pack(const Values& members, unsigned i)
{
   Values scalars = column(shader_, selection_, members, i);
   if (selection_[members[0]].is_condition(i) && is_splat(scalars) &&
       declarations_.source.version() >= scalar_condition_version)
      scalars.resize(1);
   const uint32_t component = value_types_.of_operand(members[0], i);
   return operands_(types_.vector(component, scalars.size()), scalars);
}

void InstructionWriter::write_operation(const Values& members)
{
   const Operation& operation = selection_[members[0]];
   if (operation.op == OpDot)
      return write_dot(members[0]);
   if (operation.op == OpFMul && write_scaling(members))
      return;

   WordList words;
   if (operation.op == OpExtInst)
      words = {declarations_.find_or_add(OpExtInstImport, 0, encode("GLSL.std.450")),
               operation.function};
   for (unsigned i = 0; i < operation.operands.size(); ++i)
      words.push_back(operand_of_pack(members, i));
   const uint32_t type = pack_type(members);
   check_choice(type);
   define(members, code_.value(operation.op, type, words), type);
}

void InstructionWriter::write_dot(Value value)
{
   const std::span<const Value> factors = selection_[value].operands;
   const size_t length = factors.size() / 2;
   const uint32_t type = value_types_[value];
   const uint32_t vector = types_.vector(type, length);
   const WordList words{operands_(vector, factors.first(length)),
                        operands_(vector, factors.last(length))};
   define({value}, code_.value(OpDot, type, words), type);
}

/// Returns false unless the products are of a vector and one scalar.
bool InstructionWriter::write_scaling(const Values& members)
{
   for (const unsigned i : {1, 0}) {
      const Values factors = column(shader_, selection_, members, i);
      if (members.size() == 1 || !is_splat(factors))
         continue;
      const WordList words{operand_of_pack(members, 1 - i),
                           operands_(value_types_[members[0]], factors[0])};
      const uint32_t type = pack_type(members);
      define(members, code_.value(OpVectorTimesScalar, type, words), type);
      return true;
   }
   return false;
}

// What the source said.

void InstructionWriter::write_carried(Value value)
{
   using Kind = Carried::Operand::Kind;
   const Carried& carried = origins_.instructions[shader_[value].origin()];
   if (carried.op == OpCopyObject) // Of a specialization constant.
      return operands_.define(value, carried.operands[0].word, carried.type);

   WordList words;
   std::span<const Value> sources = shader_[value].sources();
   for (const auto [kind, word, count] : carried.operands) {
      const uint32_t type = kind == Kind::Sources && !word ? value_types_[sources[0]] : word;
      words.push_back(kind == Kind::Sources ? operands_(type, sources.first(count)) : word);
      sources = sources.subspan(count);
   }
   if (!carried.type)
      return append(code_.words, carried.op, {}, words);

   uint32_t id = code_.value(carried.op, carried.type, words);
   for (const std::vector<uint32_t>& decoration : carried.decorations)
      declarations_.decorate(id, decoration);
   if (types_.is_pointer(carried.type))
      operands_.inherit_non_uniform(id, WordSpan(words).first(1));
   if (carried.member)
      id = code_.value(OpCompositeExtract, value_types_[value], WordList{id, *carried.member});
   if (shader_[value].num_components)
      define({value}, id, value_types_[value]);
}

// Phis.

SmallVector<Value, 8> InstructionWriter::phi_packs(nir::BlockId block) const
{
   SmallVector<Value, 8> packs;
   for (const Value phi : shader_[block].phis) {
      if (packs_.last(phi) == phi)
         packs.push_back(phi);
   }
   return packs;
}

WordList InstructionWriter::phi_operands(nir::BlockId predecessor, nir::BlockId block)
{
   WordList operands;
   if (shader_[block].phis.empty())
      return operands;
   const uint32_t edge = shader_[block].predecessors.index_of(predecessor);
   for (const Value phi : phi_packs(block)) {
      const Values members = packs_.members(phi);
      operands.push_back(operands_(pack_type(members), column(shader_, selection_, members, edge)));
   }
   return operands;
}

WordList InstructionWriter::undefined_phi_operands(nir::BlockId block)
{
   WordList operands;
   for (const Value phi : phi_packs(block))
      operands.push_back(types_.undef(pack_type(packs_.members(phi))));
   return operands;
}

WordList InstructionWriter::write_phis(nir::BlockId block, std::span<const Edge> edges)
{
   WordList places;
   for (const Value phi : phi_packs(block)) {
      const Values members = packs_.members(phi);
      const uint32_t type = pack_type(members);
      check_choice(type);
      WordList words;
      for (const Edge& edge : edges)
         words.append(std::array{edge.operands[places.size()], edge.label});
      define(members, code_.value(OpPhi, type, words), type);
      places.push_back(code_.words.size() - 2);
   }
   return places;
}

} // namespace halfpipe::spirv
