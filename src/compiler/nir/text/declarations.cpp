#include "compiler/nir/text/declarations.h"

#include "compiler/nir/validate_instr.h"

namespace halfpipe::nir::text {
namespace {

struct ScalarType {
   std::string_view name;
   BaseType base;
   unsigned bit_size;
};

constexpr ScalarType scalar_types[] = {
   {"u8", BaseType::Uint, 8},    {"u16", BaseType::Uint, 16},  {"u32", BaseType::Uint, 32},
   {"u64", BaseType::Uint, 64},  {"i8", BaseType::Int, 8},     {"i16", BaseType::Int, 16},
   {"i32", BaseType::Int, 32},   {"i64", BaseType::Int, 64},   {"f16", BaseType::Float, 16},
   {"f32", BaseType::Float, 32}, {"f64", BaseType::Float, 64}, {"b1", BaseType::Bool, 1},
};

void check_depth(unsigned depth)
{
   if (depth > max_type_depth)
      fail("types nest past the limit of {}", max_type_depth);
}

} // namespace

Declarations::Declarations(Lexer& lexer, Shader& shader) : lexer_(lexer), shader_(shader)
{
   bool is_first = true;
   for (Lexer ahead = lexer; !ahead.at_end() && ahead.peek() != "shader"; ahead.end_line()) {
      // The first takes the place of the entry point that a new shader has.
      if (ahead.accept("function"))
         functions.define(ahead.peek(), std::exchange(is_first, false) ? shader.entry_point
                                                                       : shader.add_function({}));
      while (!ahead.at_line_end())
         ahead.next();
   }
}

void Declarations::read_struct()
{
   const std::string_view name = lexer_.word("the name of the struct");
   const bool is_block = lexer_.accept("block");
   lexer_.expect("{");
   std::vector<Member> members;
   for (lexer_.end_line(); !lexer_.accept("}"); lexer_.end_line()) {
      Member& member = members.emplace_back();
      read(lexer_, member.name);
      member.type = read_type();
      read_attributes(lexer_, member, member.interface);
   }
   const TypeId id = shader_.types.structure(std::move(members), is_block);
   for (const Member& member : shader_.types[id].members)
      note_part(id, member.type);
   types_.define(name, id);
   lexer_.end_line();
}

void Declarations::read_array()
{
   const std::string_view name = lexer_.word("the name of the array");
   Array array;
   read_attributes(lexer_, array);
   if (!array.length || !is_bit_size(array.bit_size))
      fail("an array needs a length, and elements of 1, 8, 16, 32 or 64 bits");
   arrays.define(name, shader_.arrays.add(array));
   lexer_.end_line();
}

void Declarations::read_variable(FunctionId owner)
{
   const std::string_view name = lexer_.word("the name of the variable");
   Variable variable{.mode = read<Mode>(lexer_), .function = owner};
   variable.type = read_type();
   read_attributes(lexer_, variable, variable.interface);
   variable.position = read_position(lexer_);
   if ((variable.mode == Mode::Function) != bool(owner))
      fail("variables of mode 'function', and only they, are declared in a function");
   if (variable.alignment & (variable.alignment - 1))
      fail("an alignment is a power of two");
   const size_t scalars = shader_.types[variable.type].num_scalars;
   if (!variable.initializer.empty() && (owner || variable.initializer.size() != scalars))
      fail("an initializer has a number for each scalar, and stands outside functions");
   variables.define(name, shader_.variables.add(std::move(variable)));
   lexer_.end_line();
}

TypeId Declarations::read_type(unsigned depth)
{
   check_depth(depth);
   for (const auto& [name, base, bit_size] : scalar_types) {
      if (lexer_.accept(name))
         return shader_.types.scalar(base, bit_size);
   }
   if (lexer_.peek_second() != "(")
      return types_[lexer_.word("a type")];

   Type type{.kind = read<Type::Kind>(lexer_)};
   lexer_.expect("(");
   if (type.is_opaque())
      read_attributes(lexer_, type);
   const TypeId id =
      type.is_opaque() ? shader_.types.opaque(type) : read_sequence(type.kind, depth);
   lexer_.expect(")");
   return id;
}

TypeId Declarations::read_sequence(Type::Kind kind, unsigned depth)
{
   const TypeId element = read_type(depth + 1);
   lexer_.expect(",");
   const auto length = read<uint32_t>(lexer_);
   const uint32_t stride = lexer_.accept(",") ? read<uint32_t>(lexer_) : 0;

   Types& types = shader_.types;
   const bool is_short = length >= 1 && length <= 16;
   if (kind == Type::Kind::Array) {
      const TypeId array = types.array(element, length, stride);
      note_part(array, element);
      return array;
   }
   if (kind == Type::Kind::Vector && is_short && types[element].kind == Type::Kind::Scalar)
      return types.vector(element, length, stride);
   if (kind == Type::Kind::Matrix && is_short && types[element].kind == Type::Kind::Vector)
      return types.matrix(element, length, stride);
   fail("expected an array, a vector of 1 to 16 scalars, or a matrix of 1 to 16 vectors");
}

/// A struct's name hides how deep it is from read_type().
void Declarations::note_part(TypeId whole, TypeId part)
{
   const unsigned depth = depths_.at_or_grow(part) + 1;
   check_depth(depth);
   unsigned& known = depths_.at_or_grow(whole);
   known = std::max(known, depth);
}

} // namespace halfpipe::nir::text
