#include "compiler/glsl/module.h"

#include "util/error.h"

#include <algorithm>

namespace halfpipe::glsl {
namespace {

using spv::Op;

constexpr size_t version_word = 1;
constexpr size_t bound_word = 3;
constexpr uint32_t spirv_1_0 = 0x10000;

bool is_type(Op op)
{
   return op >= Op::OpTypeVoid && op <= Op::OpTypePipe;
}

bool is_typed_declaration(Op op)
{
   return (op >= Op::OpConstantTrue && op <= Op::OpSpecConstantOp) || op == Op::OpVariable ||
          op == Op::OpUndef;
}

void append_header(std::vector<uint32_t>& out, Op op, size_t operand_count)
{
   out.push_back((operand_count + 1) << spv::WordCountShift | static_cast<uint32_t>(op));
}

} // namespace

void append_instruction(std::vector<uint32_t>& out, Op op, const std::vector<uint32_t>& operands)
{
   append_header(out, op, operands.size());
   out.insert(out.end(), operands.begin(), operands.end());
}

Module::Module(Stage stage, Words words)
   : stage_(stage), head_(words.begin(), words.begin() + header_words), ids_(words[bound_word])
{
   head_[version_word] = spirv_1_0;
   words = words.subspan(header_words);
   while (opcode_of(words[0]) != Op::OpFunction) {
      const Words instruction = words.first(word_count_of(words[0]));
      if (!index(instruction))
         head_.insert(head_.end(), instruction.begin(), instruction.end());
      words = words.subspan(instruction.size());
   }
   functions.assign(words.begin(), words.end());
}

/// Returns whether the instruction now lives in a table, and so not in `head_`.
bool Module::index(Words instruction)
{
   const Op op = opcode_of(instruction[0]);
   const Words operands = instruction.subspan(1);
   if (op == Op::OpName) {
      add_name({operands[0]}, head_.size() + 2);
      return false;
   }
   if (op == Op::OpMemberName) {
      add_name({operands[0], operands[1]}, head_.size() + 3);
      return false;
   }

   if (op == Op::OpDecorate && operands.size() <= 3)
      add_decoration({operands[0]}, operands.subspan(1));
   else if (op == Op::OpMemberDecorate && operands.size() <= 4)
      add_decoration({operands[0], operands[1]}, operands.subspan(2));
   else if (is_type(op) || is_typed_declaration(op))
      add_declaration(op, operands, declaration_order_.size());
   else if (declaration_order_.empty())
      return false;
   else if (op != Op::OpLine)
      unsupported("SPIR-V opcode {} in an OpenGL shader", static_cast<uint32_t>(op));
   return true;
}

void Module::add_name(Target target, uint32_t text)
{
   names_.push_back({target.member, text, ids_[target.id].first_name});
   ids_[target.id].first_name = names_.size() - 1;
}

void Module::add_decoration(Target target, Words kind_and_operand)
{
   Decoration& added = decorations_.emplace_back();
   added.target = target;
   added.kind = static_cast<spv::Decoration>(kind_and_operand[0]);
   if (kind_and_operand.size() > 1)
      added.operand = kind_and_operand[1];
   added.next = std::exchange(ids_[target.id].first_decoration, decorations_.size() - 1);
}

void Module::add_declaration(Op op, Words operands, size_t position)
{
   const uint32_t id = operands[is_type(op) ? 0 : 1];
   ids_[id].declaration = {op, static_cast<uint32_t>(pool_.size()),
                           static_cast<uint32_t>(operands.size())};
   pool_.insert(pool_.end(), operands.begin(), operands.end());
   declaration_order_.insert(declaration_order_.begin() + position, id);
}

std::vector<uint32_t> Module::words() const
{
   std::vector<uint32_t> out;
   out.reserve(head_.size() + 5 * decorations_.size() + 2 * pool_.size() + functions.size());
   out = head_;
   out[bound_word] = ids_.size();

   for (const Decoration& decoration : decorations_) {
      if (decoration.removed)
         continue;
      const bool on_member = decoration.target.member != Target::whole;
      append_header(out, on_member ? Op::OpMemberDecorate : Op::OpDecorate,
                    2 + on_member + decoration.operand.has_value());
      out.push_back(decoration.target.id);
      if (on_member)
         out.push_back(decoration.target.member);
      out.push_back(static_cast<uint32_t>(decoration.kind));
      if (decoration.operand)
         out.push_back(*decoration.operand);
   }
   for (const uint32_t id : declaration_order_) {
      const Words words = operands(id);
      append_header(out, opcode(id), words.size());
      out.insert(out.end(), words.begin(), words.end());
   }
   out.insert(out.end(), functions.begin(), functions.end());
   return out;
}

std::vector<Module::Variable> Module::variables() const
{
   std::vector<Variable> result;
   for (const uint32_t id : declaration_order_) {
      if (opcode(id) != Op::OpVariable)
         continue;
      const Words words = operands(id);
      result.push_back({id, operands(words[0])[2], static_cast<spv::StorageClass>(words[2]),
                        words.size() > 3 ? words[3] : 0});
   }
   return result;
}

std::span<uint32_t> Module::operands(uint32_t id)
{
   return std::span(pool_).subspan(declaration(id).first, declaration(id).count);
}

Words Module::operands(uint32_t id) const
{
   return Words(pool_).subspan(declaration(id).first, declaration(id).count);
}

uint32_t Module::array_length(uint32_t array_type) const
{
   return opcode(array_type) == Op::OpTypeArray ? operands(operands(array_type)[2])[2] : 0;
}

uint32_t Module::without_arrays(uint32_t type) const
{
   while (opcode(type) == Op::OpTypeArray || opcode(type) == Op::OpTypeRuntimeArray)
      type = operands(type)[1];
   return type;
}

std::string_view Module::name(Target target) const
{
   for (uint32_t i = ids_[target.id].first_name; i != none; i = names_[i].next) {
      if (names_[i].member == target.member)
         return reinterpret_cast<const char*>(&head_[names_[i].text]);
   }
   return {};
}

std::optional<uint32_t> Module::decoration(Target target, spv::Decoration kind) const
{
   for (uint32_t i = ids_[target.id].first_decoration; i != none; i = decorations_[i].next) {
      const Decoration& found = decorations_[i];
      if (found.target == target && found.kind == kind && !found.removed)
         return found.operand.value_or(0);
   }
   return std::nullopt;
}

void Module::decorate(Target target, spv::Decoration kind, std::optional<uint32_t> operand)
{
   remove_decoration(target, kind);
   const uint32_t words[] = {static_cast<uint32_t>(kind), operand.value_or(0)};
   add_decoration(target, Words(words, operand ? 2 : 1));
}

void Module::remove_decoration(Target target, spv::Decoration kind)
{
   for (uint32_t i = ids_[target.id].first_decoration; i != none; i = decorations_[i].next)
      decorations_[i].removed |= decorations_[i].target == target && decorations_[i].kind == kind;
}

void Module::remove_everywhere(spv::Decoration kind)
{
   for (Decoration& decoration : decorations_)
      decoration.removed |= decoration.kind == kind;
}

void Module::remove_initializer(uint32_t variable)
{
   ids_[variable].declaration->count = 3;
}

uint32_t Module::new_id()
{
   ids_.emplace_back();
   return ids_.size() - 1;
}

uint32_t Module::declare(Op op, std::vector<uint32_t> operands, uint32_t user)
{
   const uint32_t id = new_id();
   operands.insert(operands.begin() + (is_type(op) ? 0 : 1), id);
   add_declaration(op, operands,
                   std::ranges::find(declaration_order_, user) - declaration_order_.begin());
   return id;
}

uint32_t Module::type(Op op, const std::vector<uint32_t>& wanted)
{
   for (const uint32_t id : declaration_order_) {
      if (opcode(id) == op && std::ranges::equal(operands(id).subspan(1), wanted))
         return id;
   }
   return declare(op, wanted);
}

uint32_t Module::uint_type()
{
   const uint32_t id = type(Op::OpTypeInt, {32, 0});
   std::erase(declaration_order_, id);
   declaration_order_.insert(declaration_order_.begin(), id);
   return id;
}

} // namespace halfpipe::glsl
