// Relaxed variables that stay in memory are stored in 16 bits, which halves the shared memory and
// the indexed registers that they take. That changes their layout, so it is done only where every
// access is a plain load, store or copy through a chain of derefs from the variable.

#include "compiler/nir/derefs.h"
#include "compiler/nir/precision/convert_constant.h"
#include "compiler/nir/precision/precision.h"
#include "compiler/nir/variable_layout.h"
#include "util/bit_set.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

/// A copy of a longer array that converts is a loop.
constexpr uint32_t max_unrolled_length = 16;

Op narrowing_of(BaseType base)
{
   return base == BaseType::Float ? Op::f2fmp : Op::i2imp;
}

/// Narrows each type once, since a few lines of nested structs can have millions of parts.
class TypeNarrower {
public:
   explicit TypeNarrower(Shader& shader)
      : types_(shader.types), narrows_integers_(shader.options.target.narrows_integers)
   {
   }

   /// Returns `id` itself if it holds nothing to narrow.
   TypeId narrow(TypeId id, bool relaxed)
   {
      if (!known_.at_or_grow(id)[relaxed]) {
         const TypeId narrowed = make_narrow(id, relaxed);
         known_[id][relaxed] = narrowed;
      }
      return known_[id][relaxed];
   }

private:
   TypeId make_narrow(TypeId id, bool relaxed);

   Types& types_;
   const bool narrows_integers_;
   IdVector<TypeId, std::array<TypeId, 2>> known_;
};

TypeId TypeNarrower::make_narrow(TypeId id, bool relaxed)
{
   const Type type = types_[id];
   if (type.is_opaque() || type.is_block || !type.num_scalars)
      return id;
   if (type.kind == Type::Kind::Scalar) {
      const bool may_narrow = relaxed && (type.base == BaseType::Float || narrows_integers_);
      return may_narrow && type.bit_size == 32 ? types_.scalar(type.base, 16) : id;
   }

   if (type.is_struct()) {
      std::vector<Member> members = type.members;
      bool changed = false;
      for (Member& member : members) {
         const TypeId narrowed = narrow(member.type, relaxed || member.relaxed);
         changed |= std::exchange(member.type, narrowed) != narrowed;
      }
      return changed ? types_.tight_structure(std::move(members)) : id;
   }

   const TypeId element = narrow(type.element, relaxed);
   if (element == type.element)
      return id;
   return type.kind == Type::Kind::Vector   ? types_.vector(element, type.length)
          : type.kind == Type::Kind::Matrix ? types_.matrix(element, type.length)
                                            : types_.array(element, type.length);
}

bool is_plain_access(const Instr& user, unsigned source)
{
   return user.op == Op::copy_deref ||
          (source == 0 && (user.op == Op::load_deref || user.op == Op::store_deref));
}

/// The variables whose layout some instruction depends on.
BitSet find_pinned(const Shader& shader)
{
   BitSet pinned(shader.variables.size());
   for_each_deref_use(shader, [&](const Instr& user, unsigned source, Value deref) {
      if (is_plain_access(user, source))
         return;
      if (const VariableId variable = shader.root_variable(deref))
         pinned.insert(variable.index);
   });
   return pinned;
}

void retype(Shader& shader, Variable& variable, TypeId narrow)
{
   if (variable.initializer.empty()) {
      variable.type = narrow;
      return;
   }
   shader.spend(shader.types[narrow].num_parts);
   const std::vector<ScalarField> before = scalar_fields(shader, variable);
   variable.type = narrow;
   const std::vector<ScalarField> after = scalar_fields(shader, variable);
   for (size_t i = 0; i < before.size(); ++i) {
      const Type& scalar = shader.types[after[i].type];
      uint64_t& bits = variable.initializer[i];
      if (scalar.bit_size != shader.types[before[i].type].bit_size)
         bits = convert_constant(shader, narrowing_of(scalar.base), bits, 32);
   }
}

bool have_equal_widths(Shader& shader, TypeId a, TypeId b)
{
   const Types& types = shader.types;
   shader.spend(1);
   if (a == b || !types[a].num_children())
      return types[a].bit_size == types[b].bit_size;
   const uint32_t distinct = types[a].is_struct() ? types[a].num_children() : 1;
   for (uint32_t i = 0; i < distinct; ++i) {
      if (!have_equal_widths(shader, types[a].child(i), types[b].child(i)))
         return false;
   }
   return true;
}

Values resize(Builder& b, Values values, BaseType base, unsigned bit_size)
{
   for (Value& value : values) {
      value = bit_size < b.size_of(value) ? b.alu(narrowing_of(base), value)
                                          : b.convert(value, base, {base, uint8_t(bit_size)});
   }
   return values;
}

void copy_converting(Builder& b, Value to, Value from, Access access)
{
   const Type& type = b.shader.types[b[to].type()];
   if (have_equal_widths(b.shader, b[to].type(), b[from].type())) {
      b.copy_deref(to, from, {.access = access});
   } else if (type.is_scalar_or_vector()) {
      b.store_deref(to, resize(b, b.load_deref(from, access), type.base, type.bit_size), access);
   } else if (type.is_struct() || type.length <= max_unrolled_length) {
      for (uint32_t i = 0; i < type.num_children(); ++i) {
         const Value child = b.deref_child(to, i);
         copy_converting(b, child, b.deref_child(from, i), access);
      }
   } else {
      build_counted_loop(b, b.imm(0), b.imm(type.length), b.imm(1), [&](Value i) {
         const Value element = b.deref_array(to, i);
         copy_converting(b, element, b.deref_array(from, i), access);
      });
   }
}

/// Brings an instruction into line with the types that the variables now have.
Rewritten update_access(Builder& b, Value, Instr& instr)
{
   const Types& types = b.shader.types;
   const auto pointee = [&](unsigned source) -> const Type& {
      return types[b[instr.source(source)].type()];
   };
   b.flags = {};
   switch (instr.op) {
   case Op::deref_var: instr.set_type(b.shader.variables[instr.variable()].type); return {};
   case Op::deref_struct: instr.set_type(pointee(0).child(instr.member())); return {};
   case Op::deref_array: instr.set_type(pointee(0).element); return {};
   case Op::load_deref:
      if (pointee(0).bit_size == instr.bit_size)
         return {};
      return resize(b, b.load_deref(instr.source(0), instr.access()), pointee(0).base, 32);
   case Op::store_deref:
      if (pointee(0).bit_size != b.size_of(instr.source(1))) {
         const Values halves = resize(b, Values(instr.variadic_sources()), pointee(0).base, 16);
         std::ranges::copy(halves, instr.sources().begin() + 1);
      }
      return {};
   case Op::copy_deref:
      if (have_equal_widths(b.shader, b[instr.source(0)].type(), b[instr.source(1)].type()))
         return {};
      copy_converting(b, instr.source(0), instr.source(1), instr.access());
      return Rewritten::removed();
   default: return {};
   }
}

} // namespace

bool lower_mediump_vars(Shader& shader, Modes modes)
{
   if (!shader.options.mediump_16bit_alu)
      return false;
   modes &= local_modes | Mode::Shared;

   TypeNarrower narrower(shader);
   std::optional<BitSet> pinned;
   bool progress = false;
   for (const VariableId id : shader.variables.keys()) {
      Variable& variable = shader.variables[id];
      if (variable.removed || !modes.has(variable.mode))
         continue;
      const TypeId narrow = narrower.narrow(variable.type, variable.relaxed);
      if (narrow == variable.type)
         continue;
      if (!pinned)
         pinned = find_pinned(shader);
      if (!pinned->contains(id.index)) {
         retype(shader, variable, narrow);
         progress = true;
      }
   }
   if (progress)
      rewrite(shader, update_access);
   return progress;
}

} // namespace halfpipe::nir
