// Values are flat lists of scalars, so only a dynamic index makes any instruction here.

#include "compiler/spirv/built_ins.h"
#include "compiler/spirv/carrier.h"
#include "compiler/spirv/formulas.h"
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/topics.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using Form = Operand::Form;
using Kind = Type::Kind;

struct Part {
   const Type* type;
   uint32_t first_scalar;
};

/// What the literal indices from operand `first` on reach.
Part find_part(const Context& c, const Type& whole, uint32_t first)
{
   Part part{&whole, 0};
   for (uint32_t i = first; i < c.in.num_operands(); ++i) {
      if (!part.type->is_composite() || c.in[i] >= part.type->length)
         fail("type %{} has no part {}", part.type->id, c.in[i]);
      part = {&part.type->child(c.in[i]), part.first_scalar + part.type->first_scalar_of(c.in[i])};
   }
   return part;
}

const Type& result_vector(Context& c)
{
   const Type& type = c.result_type();
   if (type.kind != Kind::Vector)
      fail("the result must be a vector");
   return type;
}

void read_construct(Context& c)
{
   const Type& type = c.result_type();
   if (!type.is_composite() || (type.kind != Kind::Vector && c.in.num_operands() != type.length))
      fail("type %{} is not made of {} parts", type.id, c.in.num_operands());
   c.charge(type);
   ScalarList scalars;
   for (uint32_t i = 0; i < c.in.num_operands(); ++i) {
      scalars.append(type.kind == Kind::Vector ? c.arg(i, type.scalar, 0, type.bit_size)
                                               : c.scalars(c.arg(i, type.child(i))));
   }
   c.define(scalars);
}

void read_replicate(Context& c)
{
   const Type& type = c.result_type();
   if (!type.is_composite())
      fail("the result must be a composite");
   c.charge(type);
   ScalarList scalars;
   for (uint32_t i = 0; i < type.length; ++i)
      scalars.append(c.scalars(c.arg(0, type.child(i))));
   c.define(scalars);
}

void read_extract(Context& c)
{
   const Operand& whole = c.arg(0);
   if (whole.type->sized_by)
      c.carrier->specialization.refuse(whole.type->sized_by);
   const Part part = find_part(c, *whole.type, 1);
   if (part.type->shape != c.result_type().shape)
      fail("the result does not have the type that the indices reach");
   if (whole.form == Form::InMemory) {
      Value deref = whole.scalars[0];
      for (uint32_t i = 1; i < c.in.num_operands(); ++i)
         deref = c.builder().deref_child(deref, c.in[i]);
      return c.define(load_stable(c, deref, *part.type));
   }
   c.define(Operand{.scalars = c.scalars(whole).data() + part.first_scalar,
                    .form = whole.form == Form::Constant ? Form::Constant : Form::Plain,
                    .access = whole.access});
}

void read_insert(Context& c)
{
   const Type& type = c.result_type();
   const Part part = find_part(c, type, 2);
   ScalarList scalars(c.scalars(c.arg(1, type)));
   std::ranges::copy(c.scalars(c.arg(0, *part.type)), scalars.begin() + part.first_scalar);
   c.define(scalars);
}

void read_shuffle(Context& c)
{
   constexpr uint32_t undefined = ~uint32_t{0};

   const Type& type = result_vector(c);
   ScalarList both(c.arg(0, type.scalar, 0, type.bit_size));
   both.append(c.arg(1, type.scalar, 0, type.bit_size));
   ScalarList chosen;
   for (uint32_t i = 2; i < c.in.num_operands(); ++i) {
      const uint32_t index = c.in[i];
      if (index >= both.size() && index != undefined)
         fail("there is no component {}", index);
      chosen.push_back(index == undefined ? c.undef(type.bit_size) : both[index]);
   }
   c.define(chosen);
}

void read_extract_dynamic(Context& c)
{
   const Type& type = c.result_type();
   if (type.kind != Kind::Scalar)
      fail("the result must be a scalar");
   Builder& b = c.builder();
   const Scalars vector = c.arg(0, type.scalar, 0, type.bit_size);
   const Value index = c.scalar_arg(1, Scalar::Int);
   Value picked = pick(b, vector, index);
   if (const std::optional<uint64_t> beyond = beyond_last_dimension(c, c.in[0]))
      picked = b.bcsel(b.ult(index, b.imm_like(index, vector.size())), picked,
                       b.imm_like(picked, *beyond));
   c.define(picked);
}

void read_insert_dynamic(Context& c)
{
   Builder& b = c.builder();
   const Type& type = result_vector(c);
   ScalarList scalars(c.scalars(c.arg(0, type)));
   const Value inserted = c.arg(1, *type.element).scalars[0];
   const Value index = c.scalar_arg(2, Scalar::Int);
   for (uint32_t i = 0; i < scalars.size(); ++i)
      scalars[i] = b.bcsel(b.ieq(index, b.imm_like(index, i)), inserted, scalars[i]);
   c.define(scalars);
}

void read_transpose(Context& c)
{
   const Matrix matrix = matrix_arg(c, 0);
   ScalarList scalars;
   for (uint32_t row = 0; row < matrix.rows; ++row)
      scalars.append(matrix.row(row));
   define_floats(c, scalars);
}

void read_copy(Context& c)
{
   const Type& type = c.result_type();
   const Operand& original = c.arg(0, type);
   if (type.kind == Kind::Pointer && c.pointee(type).shape != c.pointee(*original.type).shape)
      fail("the two pointers differ in type");
   c.define(original);
}

} // namespace

void read_composite(Context& c)
{
   switch (c.in.op()) {
   case OpConstantComposite:
   case OpSpecConstantComposite:
   case OpCompositeConstruct: return read_construct(c);
   case OpConstantCompositeReplicateEXT:
   case OpSpecConstantCompositeReplicateEXT:
   case OpCompositeConstructReplicateEXT: return read_replicate(c);
   case OpCompositeExtract: return read_extract(c);
   case OpCompositeInsert: return read_insert(c);
   case OpVectorShuffle: return read_shuffle(c);
   case OpVectorExtractDynamic: return read_extract_dynamic(c);
   case OpVectorInsertDynamic: return read_insert_dynamic(c);
   case OpTranspose: return read_transpose(c);
   case OpCopyObject:
   case OpCopyLogical: return read_copy(c);
   default: c.refuse_opcode();
   }
}

} // namespace halfpipe::spirv
