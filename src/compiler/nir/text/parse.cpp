#include "compiler/nir/text/parse.h"

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/text/declarations.h"
#include "compiler/nir/validate.h"
#include "compiler/nir/validate_instr.h"

#include <algorithm>
#include <numeric>

namespace halfpipe::nir {
namespace {

using namespace text;

class Parser {
public:
   Parser(Lexer& lexer, Shader& shader)
      : lexer_(lexer), shader_(shader), builder_(shader, Builder::Style::Verbatim),
        names_(lexer, shader)
   {
      shader.entry_point = {};
   }

   void read_shader()
   {
      while (!lexer_.at_end() && lexer_.peek() != "shader")
         read_item();
      // The validator would find the same faults, but knows no line of this text.
      for (const auto& [value, line] : lines_) {
         if (const char* fault = find_fault(shader_, shader_[value]))
            throw Error(fmt::format("invalid {}: {}", shader_[value].info().name, fault), {}, line);
      }
   }

private:
   /// A phi may name values that come later, so its sources are read at the end of the function.
   struct PendingPhi {
      Value value;
      Lexer sources;
   };

   void read_item()
   {
      if (lexer_.accept("function"))
         return read_function();
      if (lexer_.accept("var"))
         return names_.read_variable({});
      if (lexer_.accept("struct"))
         return names_.read_struct();
      if (lexer_.accept("array"))
         return names_.read_array();
      if (lexer_.accept("file"))
         read(lexer_, shader_.files.emplace_back());
      else if (lexer_.accept("data"))
         read(lexer_, shader_.constant_data);
      else
         lexer_.expected("one of function|var|struct|array|file|data|shader");
      lexer_.end_line();
   }

   void read_function()
   {
      const FunctionId id = names_.functions[lexer_.word("the name of the function")];
      Function& function = shader_.functions[id];
      read(lexer_, function.name);
      if (lexer_.peek() == "entry" || lexer_.peek() == "preamble") {
         const std::string_view role = lexer_.next();
         if (std::exchange(role == "entry" ? shader_.entry_point : shader_.preamble, id))
            fail("a shader has only one {} function", role);
      }
      read_attributes(lexer_, function);
      open_list();
      while (lexer_.accept("var"))
         names_.read_variable(id);
      builder_.move_to(function.first);
      read_list(0);
      lexer_.end_line();
      read_phi_sources(id);
      values_.clear();
      labels_.clear();
   }

   void open_list()
   {
      lexer_.expect("{");
      lexer_.end_line();
   }

   void read_list(unsigned depth)
   {
      if (depth > max_construct_depth)
         fail("constructs nest past the limit of {}", max_construct_depth);
      for (; !lexer_.accept("}"); lexer_.end_line()) {
         if (lexer_.at_end())
            lexer_.expected("'}'");
         if (!builder_.reachable())
            fail("this line cannot be reached");
         const std::string_view word = lexer_.peek();
         const bool has_label = !word.starts_with('%') && lexer_.peek_second() == ":";
         if (has_label || word == "if" || word == "loop" || word == "scope")
            read_construct(has_label ? lexer_.next() : "", depth);
         else if (lexer_.accept("break"))
            read_break();
         else
            read_instr();
      }
   }

   void read_break()
   {
      const std::string_view label = lexer_.word("a label");
      if (!open_.contains(labels_[label]))
         fail("'{}' does not enclose this break", label);
      builder_.break_from(labels_[label]);
   }

   void read_construct(std::string_view label, unsigned depth)
   {
      if (!label.empty())
         lexer_.expect(":");
      const auto kind = read<Construct::Kind>(lexer_);
      const ConstructId id = kind == Construct::Kind::If     ? builder_.push_if(read_operand())
                             : kind == Construct::Kind::Loop ? builder_.push_loop()
                                                             : builder_.push_scope();
      if (!label.empty())
         labels_.define(label, id);
      read_attributes(lexer_, shader_[id]);
      shader_[id].position = read_position(lexer_);
      open_.push_back(id);
      open_list();
      read_list(depth + 1);
      if (kind == Construct::Kind::If && lexer_.accept("else")) {
         builder_.push_else(id);
         open_list();
         read_list(depth + 1);
      }
      open_.pop_back();
      builder_.pop(id);
   }

   Value read_operand()
   {
      return lexer_.peek().starts_with('%') ? values_[lexer_.next()]
                                            : read_constant(lexer_, shader_);
   }

   bool at_annotations() const
   {
      return lexer_.at_line_end() || lexer_.peek() == "[" || lexer_.peek() == "@";
   }

   /// `operand_mask` is null unless the operands have names.
   Values read_sources(uint32_t* operand_mask = nullptr)
   {
      Values sources;
      if (at_annotations() || lexer_.peek_second() == "=")
         return sources;
      do {
         if (operand_mask) {
            const uint32_t bit = 1U << choose(lexer_, texture_operands);
            if (bit <= *operand_mask)
               fail("the operands of a texture instruction are out of order");
            *operand_mask |= bit;
            lexer_.expect(":");
         }
         if (sources.size() == UINT16_MAX)
            fail("an instruction passes the limit of {} operands", UINT16_MAX);
         sources.push_back(read_operand());
      } while (lexer_.accept(","));
      return sources;
   }

   void read_index(TypeId& type) { type = names_.read_type(); }
   void read_index(VariableId& id) { id = names_.variables[lexer_.word("a variable")]; }
   void read_index(FunctionId& id) { id = names_.functions[lexer_.word("a function")]; }
   void read_index(ArrayId& id) { id = names_.arrays[lexer_.word("an array")]; }
   void read_index(auto& value) { read(lexer_, value); }

   void read_index(Instr& instr, Index index)
   {
      switch (index) {
#define HALFPIPE_INDEX_CASE(name, Type)                                                            \
   case Index::name: {                                                                             \
      Type value{};                                                                                \
      read_index(value);                                                                           \
      return instr.set_##name(value);                                                              \
   }
         HALFPIPE_NIR_INDICES(HALFPIPE_INDEX_CASE)
#undef HALFPIPE_INDEX_CASE
      }
   }

   void read_indices(Instr& instr)
   {
      for (const Index id : {Index::type, Index::variable, Index::callee, Index::array}) {
         if (instr.has_index(id))
            instr.word(id) = Value::none;
      }
      while (!at_annotations()) {
         const std::string_view name = lexer_.peek();
         const auto index = read<Index>(lexer_);
         if (!instr.has_index(index))
            fail("{} has no index '{}'", instr.info().name, name);
         lexer_.expect("=");
         read_index(instr, index);
      }
      if (instr.has_index(Index::type) && !instr.type())
         instr.set_type(implied_type(shader_, instr));
      if (instr.has_index(Index::mode) && !instr.word(Index::mode))
         instr.set_mode(implied_mode(shader_, instr));
   }

   Flags read_flags()
   {
      for (const auto& [word, group] : flag_groups) {
         if (lexer_.accept(word))
            return group;
      }
      return read<Flags>(lexer_);
   }

   void read_annotations(Instr& instr)
   {
      if (lexer_.accept("[")) {
         do
            instr.flags |= read_flags();
         while (lexer_.accept("|"));
         lexer_.expect("]");
      }
      instr.position = read_position(lexer_);
   }

   /// As in `16` or `32x4`.
   void read_shape(Instr& instr)
   {
      const std::string_view word = lexer_.word("a size");
      const size_t cross = word.find('x');
      instr.bit_size = to_unsigned(word.substr(0, cross), 64);
      instr.num_components = cross < word.size() ? to_unsigned(word.substr(cross + 1), 16) : 1;
      if (!is_bit_size(instr.bit_size) || !instr.num_components)
         fail("'{}' is not the shape of a result", word);
   }

   /// For a result whose shape the text leaves out: what the opcode fixes, or one 32-bit value.
   void imply_shape(Instr& instr) const
   {
      const OpInfo& op = instr.info();
      instr.num_components = std::max<uint8_t>(op.num_components, 1);
      instr.bit_size = op.result.bit_size ? op.result.bit_size : 32;
      if (instr.is_alu() && !op.result.bit_size && instr.num_sources == op.num_sources)
         instr.bit_size = shader_.operation_size(instr);
   }

   void read_instr()
   {
      Instr instr;
      const std::string_view name = lexer_.peek().starts_with('%') ? lexer_.next() : "";
      if (!name.empty()) {
         if (lexer_.accept(":"))
            read_shape(instr);
         lexer_.expect("=");
      }
      read(lexer_, instr.op);
      const Value value = instr.op == Op::phi ? read_phi(instr) : read_operation(instr, name);
      lines_.emplace_back(value, lexer_.line());
      if (!name.empty())
         values_.define(name, value);
   }

   Value read_operation(Instr instr, std::string_view name)
   {
      uint32_t operand_mask = 0;
      Values operands = read_sources(instr.is(Trait::Texture) ? &operand_mask : nullptr);
      instr.num_sources = operands.size();
      for (unsigned i = 0; i < instr.info().num_indices; ++i)
         operands.push_back(Value(0));
      instr.operands = operands.data();
      if (operand_mask)
         instr.set_operand_mask(operand_mask);
      read_indices(instr);
      read_annotations(instr);
      if (!name.empty() && !instr.num_components)
         imply_shape(instr);
      return builder_.add(instr);
   }

   Value read_phi(const Instr& shape)
   {
      if (!shader_[builder_.block()].instrs.empty())
         fail("a phi must come first in its block");
      const Value phi = add_phi(shader_, builder_.block(), shape.bit_size ? shape.bit_size : 32);
      phis_.push_back({phi, lexer_});
      while (!at_annotations())
         lexer_.next();
      read_annotations(shader_[phi]);
      return phi;
   }

   void read_phi_sources(FunctionId function)
   {
      uint32_t count = 0;
      for (const BlockId block : blocks_of(shader_, function))
         positions_.at_or_grow(block) = count++;

      const Lexer resume = lexer_;
      for (const auto& [phi, text] : std::exchange(phis_, {})) {
         lexer_ = text;
         const Values sources = read_sources();
         if (!at_annotations())
            lexer_.expected("the end of the line");
         const auto& predecessors = shader_[shader_[phi].block].predecessors;
         if (sources.size() != predecessors.size())
            fail("the phi needs {} sources, one for each predecessor", predecessors.size());
         std::vector<uint32_t> order(sources.size());
         std::iota(order.begin(), order.end(), 0);
         std::ranges::sort(order, {}, [&](uint32_t i) { return positions_[predecessors[i]]; });
         for (uint32_t i = 0; i < sources.size(); ++i)
            shader_[phi].source(order[i]) = sources[i];
      }
      lexer_ = resume;
   }

   Lexer& lexer_;
   Shader& shader_;
   Builder builder_;
   Declarations names_;
   Names<Value> values_{"value"};
   Names<ConstructId> labels_{"label"};
   SmallVector<ConstructId, 16> open_;
   std::vector<PendingPhi> phis_;
   IdVector<BlockId, uint32_t> positions_; ///< In the program order of the block's function.
   std::vector<std::pair<Value, unsigned>> lines_;
};

Shader read_shader(Lexer& lexer, const Options& options)
{
   const unsigned first_line = lexer.line();
   lexer.expect("shader");
   Shader shader(read<Stage>(lexer), options);
   read_attributes(lexer, shader.info, shader.options, shader.options.target,
                   shader.options.target.float_mode);
   lexer.end_line();
   Parser(lexer, shader).read_shader();
   if (shader.preamble)
      shader.info.lowered |= Lowering::Preamble;
   try {
      validate(shader);
   } catch (const Error& error) {
      throw Error(error.what(), {}, first_line);
   }
   return shader;
}

} // namespace

std::vector<Shader> parse(std::string_view text, const std::string& file, const Options& options,
                          unsigned first_line)
{
   Lexer lexer(text, first_line);
   std::vector<Shader> shaders;
   try {
      do
         shaders.push_back(read_shader(lexer, options));
      while (!lexer.at_end());
   } catch (const Error& error) {
      throw Error(error.what(), file, error.line ? error.line : lexer.line());
   }
   return shaders;
}

} // namespace halfpipe::nir
