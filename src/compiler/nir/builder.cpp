#include "compiler/nir/builder.h"

#include "compiler/nir/control_flow.h"
#include "compiler/nir/evaluate.h"

#include <bit>

namespace halfpipe::nir {
namespace {

Op op_of_size(Op for_bytes, std::initializer_list<Op> by_size, unsigned bit_size)
{
   return bit_size == 8 ? for_bytes : by_size.begin()[std::countr_zero(bit_size) - 4];
}

Op conversion_op(BaseType from, AluType to)
{
   const unsigned size = to.bit_size;
   if (to.base == BaseType::Float) {
      switch (from) {
      case BaseType::Float: return op_of_size({}, {Op::f2f16, Op::f2f32, Op::f2f64}, size);
      case BaseType::Int: return op_of_size({}, {Op::i2f16, Op::i2f32, Op::i2f64}, size);
      case BaseType::Uint: return op_of_size({}, {Op::u2f16, Op::u2f32, Op::u2f64}, size);
      case BaseType::Bool: return op_of_size({}, {Op::b2f16, Op::b2f32, Op::b2f64}, size);
      }
   }
   if (from == BaseType::Bool)
      return op_of_size(Op::b2i8, {Op::b2i16, Op::b2i32, Op::b2i64}, size);
   if (from == BaseType::Int)
      return op_of_size(Op::i2i8, {Op::i2i16, Op::i2i32, Op::i2i64}, size);
   if (from == BaseType::Uint)
      return op_of_size(Op::u2u8, {Op::u2u16, Op::u2u32, Op::u2u64}, size);
   if (to.base == BaseType::Int)
      return op_of_size(Op::f2i8, {Op::f2i16, Op::f2i32, Op::f2i64}, size);
   return op_of_size(Op::f2u8, {Op::f2u16, Op::f2u32, Op::f2u64}, size);
}

/// Rules then need to look for a constant on one side only.
void move_constant_last(const Shader& shader, Instr& instr)
{
   if (instr.is(Trait::Commutative) && shader[instr.source(0)].is_constant())
      std::swap(instr.source(0), instr.source(1));
}

} // namespace

Flags meaningful_flags(const Instr& instr)
{
   const OpInfo& op = instr.info();
   const bool may_be_relaxed =
      instr.bit_size == 32 || op.result.base == BaseType::Bool || instr.op == Op::store_output;
   const Flags flags = may_be_relaxed ? Flag::Relaxed : Flags{};
   if (op.result.base == BaseType::Float || op.sources[0].base == BaseType::Float)
      return flags | float_freedoms;
   const bool can_wrap =
      instr.op == Op::iadd || instr.op == Op::isub || instr.op == Op::imul || instr.op == Op::ishl;
   return can_wrap ? flags | Flag::NoSignedWrap | Flag::NoUnsignedWrap : flags;
}

Builder::Builder(Shader& shader, Style style) : shader(shader), style_(style), available_(shader) {}

void Builder::move_to(BlockId block)
{
   block_ = block;
   reachable_ = shader[block].exit.kind != Exit::Kind::Unreachable;
   if (style_ == Style::Simplify)
      available_.enter(block);
}

Value Builder::imm_float(double value, unsigned bit_size)
{
   return imm(float_bits(value, bit_size), bit_size);
}

Value Builder::alu(Op op, Value a, Value b, Value c, Value d)
{
   const OpInfo& op_info = info(op);
   Value sources[] = {a, b, c, d};
   Instr instr{.op = op,
               .bit_size = op_info.result.bit_size,
               .num_components = 1,
               .num_sources = op_info.num_sources,
               .position = position,
               .operands = sources};
   if (!instr.bit_size)
      instr.bit_size = shader.operation_size(instr);
   instr.flags = flags & meaningful_flags(instr);
   if (style_ == Style::Simplify)
      move_constant_last(shader, instr);
   return add(instr);
}

Value Builder::intrinsic(Op op, Shape shape, std::initializer_list<Value> sources,
                         std::span<const Value> more_sources,
                         std::initializer_list<uint32_t> indices)
{
   SmallVector<Value, 16> operands(sources);
   operands.append(more_sources);
   Instr instr{.op = op,
               .bit_size = static_cast<uint8_t>(shape.bit_size),
               .num_components = static_cast<uint8_t>(shape.components),
               .num_sources = static_cast<uint16_t>(operands.size()),
               .position = position};
   for (const uint32_t index : indices)
      operands.push_back(Value(index));
   instr.operands = operands.data();
   instr.flags = flags & meaningful_flags(instr);
   return add(instr);
}

/// A simpler value that equals `instr`, or none.
Value Builder::simplify(const Instr& instr)
{
   if (instr.op == Op::bcsel && shader[instr.source(1)].op == Op::undef)
      return instr.source(2);
   if (instr.op == Op::bcsel && shader[instr.source(2)].op == Op::undef)
      return instr.source(1);
   if (instr.is_alu())
      return rules::simplify(*this, instr);
   if (instr.op == Op::deref_cast) {
      const Instr& pointer = shader[instr.source(0)];
      if (pointer.is(Trait::Deref) && pointer.type() == instr.type() &&
          pointer.mode() == instr.mode())
         return instr.source(0);
   }
   return {};
}

template <typename Make>
Value Builder::find_or_append(const Instr& instr, Make make)
{
   const auto append = [&] {
      const Value value = make();
      keep(value);
      return value;
   };
   if (style_ == Style::Verbatim)
      return append();
   if (const Value simpler = simplify(instr))
      return simpler;
   if (!shader.is_pure(instr))
      return append();

   Value& known = available_.find(instr);
   if (known)
      shader[known].flags &= instr.flags;
   else
      known = append();
   return known;
}

Value Builder::add(const Instr& prototype)
{
   return find_or_append(prototype, [&] { return shader.add(prototype); });
}

Value Builder::simplify_or_keep(Value value)
{
   move_constant_last(shader, shader[value]);
   return find_or_append(shader[value], [&] { return value; });
}

Value Builder::extract(Value vector, unsigned component)
{
   const Instr& instr = shader[vector];
   assert(component < instr.num_components);
   if (instr.num_components == 1)
      return vector;
   return intrinsic(Op::extract, {instr.bit_size, 1}, {vector}, {}, {component});
}

Values Builder::components(Value vector)
{
   Values scalars;
   for (unsigned i = 0; i < shader[vector].num_components; ++i)
      scalars.push_back(extract(vector, i));
   return scalars;
}

Value Builder::convert(Value value, BaseType from, AluType to)
{
   const bool from_float = from == BaseType::Float;
   if (size_of(value) == to.bit_size && from_float == (to.base == BaseType::Float))
      return value;
   if (to.base == BaseType::Bool)
      return alu(from_float ? Op::fneu : Op::ine, value, imm_like(value, 0));
   return alu(conversion_op(from, to), value);
}

Value Builder::deref_var(VariableId variable)
{
   const Variable& declared = shader.variables[variable];
   return intrinsic(Op::deref_var, {64, 1}, {}, {},
                    {to_word(declared.type), to_word(declared.mode), to_word(variable)});
}

Value Builder::deref_struct(Value parent, uint32_t member)
{
   const Instr& outer = shader[parent];
   const TypeId type = shader.types[outer.type()].members[member].type;
   return intrinsic(Op::deref_struct, {64, 1}, {parent}, {},
                    {to_word(type), to_word(outer.mode()), member});
}

Value Builder::deref_array(Value parent, Value index)
{
   const Instr& outer = shader[parent];
   return intrinsic(Op::deref_array, {64, 1}, {parent, index}, {},
                    {to_word(shader.types[outer.type()].element), to_word(outer.mode())});
}

Value Builder::deref_child(Value parent, uint32_t index)
{
   const bool is_struct = shader.types[shader[parent].type()].is_struct();
   return is_struct ? deref_struct(parent, index) : deref_array(parent, imm(index));
}

Values Builder::load_deref(Value deref, Access access)
{
   const Type& type = shader.types[shader[deref].type()];
   assert(type.is_scalar_or_vector());
   const Shape shape{type.bit_size, type.num_scalars};
   return components(intrinsic(Op::load_deref, shape, {deref}, {}, {to_word(access)}));
}

Value Builder::store_deref(Value deref, std::span<const Value> values, Access access)
{
   return intrinsic(Op::store_deref, {}, {deref}, values, {to_word(access)});
}

ConstructId Builder::push(Construct::Kind kind, Value condition)
{
   assert(reachable_);
   const ConstructId construct = insert_construct(shader, block_, kind, condition);
   shader[construct].position = position;
   move_to(shader[construct].first);
   return construct;
}

ConstructId Builder::push_if(Value condition)
{
   return push(Construct::Kind::If, condition);
}

void Builder::push_else(ConstructId branch)
{
   move_to(shader[branch].else_first);
}

ConstructId Builder::push_loop()
{
   return push(Construct::Kind::Loop, {});
}

ConstructId Builder::push_scope()
{
   return push(Construct::Kind::Scope, {});
}

void Builder::pop(ConstructId construct)
{
   // An arm that was never entered must still hand on what dominates it.
   const Construct& closed = shader[construct];
   if (closed.else_first && shader[closed.else_first].instrs.empty())
      move_to(closed.else_first);
   if (shader[closed.after].predecessors.empty())
      set_exit(shader, closed.after, {});
   move_to(closed.after);
}

void Builder::break_from(ConstructId construct)
{
   assert(reachable_);
   set_exit(shader, block_, {Exit::Kind::Break, construct});
   reachable_ = false;
}

void Builder::break_if(Value condition, ConstructId construct)
{
   const ConstructId branch = push_if(condition);
   break_from(construct);
   pop(branch);
}

Value Builder::phi(std::span<const Value> sources)
{
   assert(sources.size() == shader[block_].predecessors.size());
   bool all_equal = style_ == Style::Simplify;
   for (const Value source : sources)
      all_equal &= source == sources[0];
   if (all_equal)
      return sources[0];

   const Value value = add_phi(shader, block_, size_of(sources[0]));
   shader.set_sources(value, sources);
   shader[value].position = position;
   shader[value].flags = size_of(value) == 32 ? flags & Flag::Relaxed : Flags{};
   return value;
}

Value Builder::loop_phi(Value initial)
{
   const Value value = phi(initial, Value{});
   set_next(value, value);
   return value;
}

void Builder::set_next(Value loop_phi, Value next)
{
   // The loop has lost its back edge if the end of its body cannot be reached.
   if (shader[loop_phi].num_sources == 2)
      shader[loop_phi].source(1) = next;
}

} // namespace halfpipe::nir
