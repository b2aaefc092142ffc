// Printing is how invalid IR is debugged, so nothing here counts on valid sources or phis.

#include "compiler/nir/text/print.h"

#include "compiler/nir/control_flow.h"
#include "compiler/nir/text/spell.h"
#include "util/bits.h"
#include "util/format.h"

#include <algorithm>
#include <numeric>

namespace halfpipe::nir {
namespace {

using namespace text;

/// Numbers ids from 0 in the order in which they are added.
template <typename Key>
class Numbering {
public:
   void add(Key key)
   {
      if (!has(key))
         numbers_.at_or_grow(key) = ++count_;
   }
   bool has(Key key) const { return numbers_.has(key) && numbers_[key]; }
   uint32_t operator[](Key key) const { return has(key) ? numbers_[key] - 1 : Key::none; }
   std::string name(const char* prefix, Key key) const
   {
      return prefix + (has(key) ? std::to_string((*this)[key]) : "?");
   }

private:
   IdVector<Key, uint32_t> numbers_;
   uint32_t count_ = 0;
};

std::string spell_position(SourcePosition at)
{
   if (!at.line)
      return "";
   return at.file ? fmt::format(" @{}:{}", +at.file, +at.line) : fmt::format(" @{}", +at.line);
}

std::string spell_flags(Flags flags)
{
   if (flags.empty())
      return "";
   for (const auto& [word, group] : flag_groups) {
      if (flags == group)
         return fmt::format(" [{}]", word);
      if (flags.has(group))
         return fmt::format(" [{}|{}]", word, spell(flags.without(group)));
   }
   return " [" + spell(flags) + "]";
}

class Printer {
public:
   explicit Printer(const Shader& shader) : shader_(shader)
   {
      for (const VariableId id : shader.variables.keys()) {
         if (is_listed(id, {}))
            variables_.add(id);
      }
      for (const FunctionId id : shader.functions.keys()) {
         if (shader.functions[id].first)
            number_function(id);
      }
   }

   std::string print()
   {
      print_variables({});
      for (const ArrayId id : shader_.arrays.keys())
         line(fmt::format("array a{}{}", id.index, spell_attributes(shader_.arrays[id])));
      for (const FunctionId id : shader_.functions.keys()) {
         if (functions_.has(id))
            print_function(id);
      }
      return header() + structs_text_ + body_;
   }

private:
   bool is_listed(VariableId id, FunctionId owner) const
   {
      const Variable& variable = shader_.variables[id];
      return !variable.removed &&
             (variable.mode == Mode::Function ? variable.function : FunctionId{}) == owner;
   }

   void number_function(FunctionId function)
   {
      functions_.add(function);
      for (const VariableId id : shader_.variables.keys()) {
         if (is_listed(id, function))
            variables_.add(id);
      }
      for (const BlockId block : blocks_of(shader_, function)) {
         blocks_.add(block);
         number_label(block);
         for (const auto* list : {&shader_[block].phis, &shader_[block].instrs}) {
            for (const Value value : *list) {
               if (shader_[value].num_components)
                  values_.add(value);
            }
         }
      }
   }

   /// Only a construct that is left by a written break has a label. Blocks come in program order.
   void number_label(BlockId block)
   {
      const Exit exit = shader_[block].exit;
      if (is_written_break(block))
         labels_.add(exit.construct);
      if (exit.kind != Exit::Kind::Enter)
         return;
      const Construct& construct = shader_[exit.construct];
      owners_[construct.after] = owners_[block];
      owners_[construct.first] = exit.construct;
      if (construct.kind == Construct::Kind::If)
         owners_[construct.else_first] = exit.construct;
   }

   bool is_written_break(BlockId block) const
   {
      const Exit exit = shader_[block].exit;
      const ConstructId owner = owners_[block];
      return exit.kind == Exit::Kind::Break &&
             (exit.construct != owner || shader_[owner].kind == Construct::Kind::Loop);
   }

   void line(const std::string& text)
   {
      // Or the text would grow with the square of the depth.
      constexpr unsigned max_indents = 64;
      body_.append(std::min(depth_, max_indents) * size_t{2}, ' ').append(text) += '\n';
   }

   std::string header() const
   {
      std::string text = "shader " + spell(shader_.info.stage) + spell_attributes(shader_.info) +
                         spell_attributes(shader_.options) +
                         spell_attributes(shader_.options.target) +
                         spell_attributes(shader_.options.target.float_mode) + '\n';
      for (const std::string& file : shader_.files)
         text += "file " + spell(file) + '\n';
      if (!shader_.constant_data.empty())
         text += "data " + spell(shader_.constant_data) + '\n';
      return text;
   }

   std::string type_name(TypeId id)
   {
      if (id.index >= shader_.types.size())
         return "?";
      const Type& type = shader_.types[id];
      if (type.kind == Type::Kind::Scalar)
         return type_letters[static_cast<size_t>(type.base)] + std::to_string(type.bit_size);
      if (type.is_struct())
         return struct_name(id);
      if (type.is_opaque()) {
         const std::string attributes = spell_attributes(type);
         return spell(type.kind) + "(" + attributes.substr(attributes.empty() ? 0 : 1) + ")";
      }
      const Type& element = shader_.types[type.element];
      const bool is_tight = type.stride == align_up(element.size, element.alignment);
      return fmt::format("{}({}, {}{})", spell(type.kind), type_name(type.element), type.length,
                         is_tight ? "" : fmt::format(", {}", type.stride));
   }

   /// Declares the struct on its first use.
   std::string struct_name(TypeId id)
   {
      if (!structs_.has(id)) {
         const Type& type = shader_.types[id];
         std::string members;
         for (const Member& member : type.members)
            members += fmt::format("  {} {}{}{}\n", spell(member.name), type_name(member.type),
                                   spell_attributes(member), spell_attributes(member.interface));
         structs_.add(id);
         structs_text_ += fmt::format("struct {}{} {{\n{}}}\n", structs_.name("s", id),
                                      type.is_block ? " block" : "", members);
      }
      return structs_.name("s", id);
   }

   void print_variables(FunctionId owner)
   {
      for (const VariableId id : shader_.variables.keys()) {
         const Variable& variable = shader_.variables[id];
         if (is_listed(id, owner))
            line(fmt::format("var {} {} {}{}{}{}", variables_.name("v", id), spell(variable.mode),
                             type_name(variable.type), spell_attributes(variable),
                             spell_attributes(variable.interface),
                             spell_position(variable.position)));
      }
   }

   void print_function(FunctionId id)
   {
      const Function& function = shader_.functions[id];
      const char* role = id == shader_.entry_point ? " entry" : "";
      line(fmt::format("function {} {}{}{} {{", functions_.name("f", id), spell(function.name),
                       id == shader_.preamble ? " preamble" : role, spell_attributes(function)));
      ++depth_;
      print_variables(id);
      --depth_;
      print_blocks(function.first);
      line("}");
   }

   /// Inlining can nest constructs deeper than the stack would hold, so this does not recurse.
   void print_blocks(BlockId block)
   {
      struct Open {
         ConstructId id;
         bool is_past_then = false;
      };
      std::vector<Open> open(1);
      for (++depth_;;) {
         const Exit exit = print_block(block);
         if (exit.kind == Exit::Kind::Enter) {
            print_heading(exit.construct);
            open.push_back({exit.construct});
            block = shader_[exit.construct].first;
            ++depth_;
            continue;
         }
         --depth_;
         const ConstructId id = open.back().id;
         if (!id)
            return;
         if (!std::exchange(open.back().is_past_then, true) && has_else(id)) {
            line("} else {");
            block = shader_[id].else_first;
            ++depth_;
         } else {
            line("}");
            block = shader_[id].after;
            open.pop_back();
         }
      }
   }

   Exit print_block(BlockId id)
   {
      const Block& block = shader_[id];
      for (const auto* list : {&block.phis, &block.instrs}) {
         for (const Value value : *list)
            print_instr(value);
      }
      if (is_written_break(id))
         line("break " + labels_.name("L", block.exit.construct));
      return block.exit;
   }

   void print_heading(ConstructId id)
   {
      const Construct& construct = shader_[id];
      const bool is_if = construct.kind == Construct::Kind::If;
      line((labels_.has(id) ? labels_.name("L", id) + ": " : "") + spell(construct.kind) +
           (is_if ? " " + operand(construct.condition, {}) : "") + spell_attributes(construct) +
           spell_position(construct.position) + " {");
   }

   bool has_else(ConstructId id) const
   {
      if (shader_[id].kind != Construct::Kind::If)
         return false;
      const Block& other = shader_[shader_[id].else_first];
      return !other.phis.empty() || !other.instrs.empty() ||
             other.exit != Exit{Exit::Kind::Break, id};
   }

   std::string operand(Value value, std::optional<BaseType> base) const
   {
      if (value.index >= shader_.num_values())
         return "%?";
      const Instr& instr = shader_[value];
      if (instr.is_constant())
         return spell_constant(instr.bits(), instr.bit_size, base);
      if (instr.op == Op::undef)
         return instr.bit_size == 32 ? "undef" : fmt::format("undef:{}", instr.bit_size);
      return values_.name("%", value);
   }

   /// A phi's sources go by the program order of their predecessors, so blocks need no names.
   std::vector<uint32_t> source_order(const Instr& instr) const
   {
      std::vector<uint32_t> order(instr.num_sources);
      std::iota(order.begin(), order.end(), 0);
      if (instr.op != Op::phi || !instr.block)
         return order;
      const auto& predecessors = shader_[instr.block].predecessors;
      if (predecessors.size() == order.size())
         std::ranges::sort(order, {}, [&](uint32_t i) { return blocks_[predecessors[i]]; });
      return order;
   }

   std::string sources(const Instr& instr) const
   {
      std::string text;
      uint32_t mask = instr.is(Trait::Texture) ? instr.operand_mask() : 0;
      for (const uint32_t i : source_order(instr)) {
         text += text.empty() ? " " : ", ";
         if (mask)
            text.append(texture_operands[std::countr_zero(mask)]).append(": ");
         mask &= mask - 1;
         const bool is_typed = instr.is_alu() && instr.op != Op::bcsel;
         text += operand(instr.source(i),
                         is_typed ? std::optional(instr.info().sources[i].base) : std::nullopt);
      }
      return text;
   }

   std::string index_value(TypeId id) { return type_name(id); }
   std::string index_value(VariableId id) { return variables_.name("v", id); }
   std::string index_value(FunctionId id) { return functions_.name("f", id); }
   static std::string index_value(ArrayId id) { return fmt::format("a{}", id.index); }
   /// Nothing for a zero, an empty set or false.
   template <typename T>
   std::string index_value(T value)
   {
      return std::is_enum_v<T> || to_word(value) ? spell(value) : "";
   }

   std::string index_value(const Instr& instr, Index index)
   {
      if (index == Index::operand_mask ||
          (index == Index::mode && instr.mode() == implied_mode(shader_, instr)))
         return "";
      if (index == Index::type) {
         const std::string implied = type_name(implied_type(shader_, instr));
         if (type_name(instr.type()) == implied)
            return "";
      }
      switch (index) {
#define HALFPIPE_INDEX_CASE(name, Type)                                                            \
   case Index::name: return index_value(instr.name());
         HALFPIPE_NIR_INDICES(HALFPIPE_INDEX_CASE)
#undef HALFPIPE_INDEX_CASE
      }
      return "";
   }

   void print_instr(Value value)
   {
      const Instr& instr = shader_[value];
      std::string text;
      if (instr.num_components) {
         text = values_.name("%", value);
         if (instr.bit_size != 32 || instr.num_components > 1)
            text += fmt::format(":{}", instr.bit_size);
         text += instr.num_components > 1 ? fmt::format("x{} = ", instr.num_components) : " = ";
      }
      text += instr.info().name + sources(instr);
      for (const Index index : std::span(instr.info().indices, instr.info().num_indices)) {
         if (const std::string word = index_value(instr, index); !word.empty())
            text += " " + spell(index) + "=" + word;
      }
      line(text + spell_flags(instr.flags) + spell_position(instr.position));
   }

   const Shader& shader_;
   Numbering<Value> values_;
   Numbering<BlockId> blocks_;
   Numbering<ConstructId> labels_;
   Numbering<VariableId> variables_;
   Numbering<FunctionId> functions_;
   Numbering<TypeId> structs_;
   std::string structs_text_;
   std::string body_;
   IdVector<BlockId, ConstructId> owners_{shader_.blocks.size()}; ///< The innermost around each.
   unsigned depth_ = 0;
};

} // namespace

std::string print(const Shader& shader)
{
   return Printer(shader).print();
}

} // namespace halfpipe::nir
