// What glslang writes wrongly, corrected in the SPIR-V.

#include "compiler/glsl/workarounds/workarounds.h"

namespace halfpipe::glsl {
namespace {

using spv::Op;

bool restore_hidden_names(Editor& module)
{
   bool progress = false;
   for (const Instruction in : module.declarations()) {
      if (in.op() != Op::OpName && in.op() != Op::OpMemberName)
         continue;
      const uint32_t text = in.op() == Op::OpName ? 1 : 2;
      if (in.string(text).find(hidden_prefix) == std::string_view::npos)
         continue;
      module.replace(
         in, in.op(),
         with_string({in.begin() + 1, in.begin() + 1 + text}, own_spelling(in.string(text))));
      progress = true;
   }
   return progress;
}

bool is_narrow_unsigned(Instruction type)
{
   return type.op() == Op::OpTypeInt && type[0] < 32 && !type[1];
}

/// SPIR-V takes every index as signed, and glslang before 16 hands it a uint8_t or a uint16_t as
/// it is.
bool widen_unsigned_indices(Editor& module)
{
   bool has_such_types = false;
   for (const Instruction in : module.declarations())
      has_such_types |= is_narrow_unsigned(in);
   if (!has_such_types)
      return false;
   for (const Instruction in : module.code()) {
      for (uint32_t i = 1; in.op() == Op::OpAccessChain && i < in.num_operands(); ++i) {
         if (is_narrow_unsigned(module.definition(module.type_of(in[i]))))
            module.set_operand(in, i,
                               module.define(in, Op::OpUConvert, {module.uint_type(), in[i]}));
      }
   }
   return true;
}

uint32_t scalar_of(const Editor& module, uint32_t type)
{
   const Instruction inner = module.definition(module.without_arrays(type));
   return inner.op() == Op::OpTypeVector ? inner[0] : inner.result_id();
}

/// Turns `value`, which is made of integers, into a `type` that is made of bools.
uint32_t to_bools(Editor& module, Instruction before, uint32_t value, uint32_t type)
{
   const uint32_t from = module.type_of(value);
   if (module.opcode(type) != Op::OpTypeArray) {
      const uint32_t zero = module.declare(Op::OpConstantNull, {from});
      return module.define(before, Op::OpINotEqual, {type, value, zero});
   }
   std::vector<uint32_t> words = {type};
   for (uint32_t i = 0; i < module.array_length(type); ++i) {
      const uint32_t element =
         module.define(before, Op::OpCompositeExtract, {module.definition(from)[0], value, i});
      words.push_back(to_bools(module, before, element, module.definition(type)[0]));
   }
   return module.define(before, Op::OpCompositeConstruct, words);
}

/// A block holds its bools as integers. From SPIR-V 1.4 on, glslang 12 to 16 read an array of them
/// with OpCopyLogical, which cannot convert.
bool convert_bool_arrays(Editor& module)
{
   bool progress = false;
   for (const Instruction in : module.code()) {
      if (in.op() == Op::OpCopyLogical &&
          module.opcode(scalar_of(module, in.type_id())) == Op::OpTypeBool &&
          module.opcode(scalar_of(module, module.type_of(in[0]))) == Op::OpTypeInt) {
         module.replace(in, Op::OpCopyObject,
                        {in.type_id(), in.result_id(), to_bools(module, in, in[0], in.type_id())});
         progress = true;
      }
   }
   return progress;
}

/// GLSL declares gl_SubGroupSizeARB `uniform`, and for OpenGL glslang 12 to 16 leave it one.
void make_built_in_uniforms_inputs(Editor& module)
{
   constexpr auto input = static_cast<uint32_t>(spv::StorageClass::Input);
   for (const Editor::Variable& variable : module.variables()) {
      if (variable.storage != spv::StorageClass::UniformConstant ||
          !module.decoration({variable.id}, spv::Decoration::BuiltIn))
         continue;
      const Instruction declaration = module.definition(variable.id);
      module.set_type(declaration,
                      module.define(declaration, Op::OpTypePointer, {input, variable.type}));
      module.set_operand(declaration, 0, input);
   }
}

} // namespace

void fix_module(Editor& module, const Unit& unit)
{
   for (const auto workaround :
        {restore_hidden_names, widen_unsigned_indices, convert_bool_arrays}) {
      if (workaround(module))
         module.commit();
   }
   if (unit.is_opengl())
      make_built_in_uniforms_inputs(module);

   // In desktop OpenGL, precision qualifiers mean nothing.
   if (unit.is_desktop_opengl())
      module.remove_everywhere(spv::Decoration::RelaxedPrecision);
   else
      fix_precision(module);
}

} // namespace halfpipe::glsl
