#include "compiler/glsl/rewriting.h"

namespace halfpipe::glsl {
namespace {

using spv::Op;

/// The bracket that opens the list in which token `i` stands.
size_t list_start(const Tokens& code, size_t i)
{
   while (i > 0 && !is_any_of(code[i], {"(", ";", "{", "}"}))
      --i;
   return i;
}

} // namespace

bool enables(Unit& unit, std::string_view extension)
{
   const Tokens all(unit.expanded_text());
   for (size_t i = 0; i < all.size(); ++i) {
      if (all[i] == extension && all[i - 1] == "extension" && all[i + 2] != "disable")
         return true;
   }
   return false;
}

std::string inserted_code(const Unit& unit, std::string_view code)
{
   const Tokens tokens(code);
   std::string line;
   for (size_t i = 0; i < tokens.size(); ++i) {
      if (!unit.own_version.es && is_any_of(tokens[i], {"lowp", "mediump", "highp"}))
         continue;
      const bool touches_next = tokens[i].end() == tokens[i + 1].begin();
      line.append(tokens[i]).append(touches_next ? "" : " ");
   }
   return line;
}

bool is_layout_qualifier(const Tokens& code, size_t i)
{
   return is_any_of(code[i - 1], {"(", ","}) && is_any_of(code[i + 1], {")", ","}) &&
          code[list_start(code, i) - 1] == "layout";
}

void remove_layout_qualifier(const Tokens& code, size_t i, TextEdits& edits)
{
   edits.replace(code[i], "");
   if (code[i + 1] == ",") {
      edits.replace(code[i + 1], "");
   } else if (code[i - 1] == ",") {
      edits.replace(code[i - 1], "");
   } else {
      for (const size_t part : {i - 2, i - 1, i + 1})
         edits.replace(code[part], " ");
   }
}

std::optional<Editor::Variable> find_variable(const Editor& module, std::string_view name)
{
   for (const Editor::Variable& variable : module.variables()) {
      if (module.name({variable.id}) == name)
         return variable;
   }
   return std::nullopt;
}

uint32_t element_pointer(Editor& module, Instruction before, const Editor::Variable& array,
                         uint32_t index)
{
   const uint32_t pointer = module.pointer_type(array.storage, module.definition(array.type)[0]);
   const uint32_t constant = module.declare(Op::OpConstant, {module.uint_type(), index});
   return module.define(before, Op::OpAccessChain, {pointer, array.id, constant});
}

uint32_t some_components(Editor& module, Instruction before, uint32_t vector, uint32_t type,
                         uint32_t first)
{
   if (module.opcode(type) != Op::OpTypeVector)
      return module.define(before, Op::OpCompositeExtract, {type, vector, first});
   std::vector<uint32_t> operands = {type, vector, vector};
   for (uint32_t i = 0; i < module.definition(type)[1]; ++i)
      operands.push_back(first + i);
   return module.define(before, Op::OpVectorShuffle, operands);
}

} // namespace halfpipe::glsl
