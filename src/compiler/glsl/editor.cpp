#include "compiler/glsl/editor.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::glsl {
namespace {

using spv::Op;

constexpr size_t version_word = 1;
constexpr size_t bound_word = 3;
constexpr size_t header_words = 5;
constexpr uint32_t spirv_1_0 = 0x10000;

uint32_t first_word(Op op, size_t more_words)
{
   return (more_words + 1) << spv::WordCountShift | static_cast<uint32_t>(op);
}

bool is_type(Op op)
{
   return op >= Op::OpTypeVoid && op <= Op::OpTypeForwardPointer;
}

} // namespace

Editor::Editor(Stage stage, std::vector<uint32_t> words)
   : stage_(stage), words_(std::move(words)), parsed_(words_), removed_(words_.size())
{
   // glslang leaves the version 0 when it was given no target.
   words_[version_word] = std::max(words_[version_word], spirv_1_0);
   first_function_ = parsed_.functions.front().declaration.begin() - words_.data();
   for (const Instruction instruction : declarations()) {
      if (is_type(instruction.op())) {
         first_type_ = offset_of(instruction);
         break;
      }
   }
}

std::vector<uint32_t> Editor::words() const
{
   if (!changed_)
      return words_;
   std::vector<const Insertion*> pending;
   pending.reserve(insertions_.size());
   for (const Insertion& insertion : insertions_)
      pending.push_back(&insertion);
   std::ranges::stable_sort(pending, {}, &Insertion::before);

   std::vector<uint32_t> out(words_.begin(), words_.begin() + header_words);
   out.reserve(words_.size() + 5 * (insertions_.size() + new_decorations_.size()));
   out[bound_word] += new_definitions_.size();
   auto next = pending.begin();
   for (const Instruction instruction : spirv::Instructions{declarations().first, code().last}) {
      const uint32_t offset = instruction.begin() - words_.data();
      if (offset == first_type_)
         append_decorations(out);
      for (; next != pending.end() && (*next)->before == offset; ++next)
         out.insert(out.end(), (*next)->words.begin(), (*next)->words.end());
      if (!removed_[offset])
         out.insert(out.end(), instruction.begin(), instruction.end());
   }
   assert(next == pending.end());
   return out;
}

void Editor::append_decorations(std::vector<uint32_t>& out) const
{
   for (const auto& [key, operand] : new_decorations_) {
      const auto [target, kind] = key;
      const bool on_member = target.member != Target::whole;
      out.push_back(first_word(on_member ? Op::OpMemberDecorate : Op::OpDecorate,
                               2 + on_member + operand.has_value()));
      out.push_back(target.id);
      if (on_member)
         out.push_back(target.member);
      out.push_back(static_cast<uint32_t>(kind));
      if (operand)
         out.push_back(*operand);
   }
}

void Editor::commit()
{
   if (changed_)
      *this = Editor(stage_, words());
}

spirv::Instructions Editor::declarations() const
{
   return {&words_[header_words], &words_[first_function_]};
}

spirv::Instructions Editor::code() const
{
   return {&words_[first_function_], words_.data() + words_.size()};
}

std::vector<Editor::Variable> Editor::variables() const
{
   std::vector<Variable> result;
   result.reserve(parsed_.variables.size());
   for (const Instruction variable : parsed_.variables) {
      result.push_back({variable.result_id(), pointee(variable.type_id()),
                        variable.as<spv::StorageClass>(0),
                        variable.num_operands() > 1 ? variable[1] : 0});
   }
   return result;
}

Instruction Editor::definition(uint32_t id) const
{
   if (is_parsed(id))
      return parsed_.definition(id);
   return Instruction(insertions_[new_definitions_[id - parsed_.id_bound()]].words.data());
}

uint32_t Editor::array_length(uint32_t array_type) const
{
   const Instruction array = definition(array_type);
   return array.op() == Op::OpTypeArray ? constant_value(array[1]) : 0;
}

uint32_t Editor::without_arrays(uint32_t type) const
{
   while (opcode(type) == Op::OpTypeArray || opcode(type) == Op::OpTypeRuntimeArray)
      type = definition(type)[0];
   return type;
}

std::string_view Editor::name(Target target) const
{
   if (!is_parsed(target.id))
      return {};
   if (target.member == Target::whole)
      return parsed_.name(target.id);
   std::string_view found;
   parsed_.for_each_member_decoration(target.id, [&](uint32_t member, Instruction decoration) {
      if (member == target.member && decoration.op() == Op::OpMemberName)
         found = decoration.string(0);
   });
   return found;
}

void Editor::set_name(uint32_t id, std::string_view name)
{
   for (const Instruction other : declarations()) {
      if (other.op() == Op::OpName) // There is at least that of main.
         return insert(other, Op::OpName, with_string({id}, name));
   }
}

std::span<const spirv::Module::Block> Editor::blocks_of_main() const
{
   const auto& main = parsed_.functions[parsed_.function_index(parsed_.entry_points.front()[1])];
   return std::span(parsed_.blocks).subspan(main.first_block, main.num_blocks);
}

Instruction Editor::start_of_main() const
{
   const spirv::Module::Block& block = blocks_of_main().front();
   Instruction start(block.body.first);
   for (const Instruction in : block.body) {
      if (in.op() == Op::OpVariable)
         start = Instruction(in.end());
   }
   return start;
}

std::vector<Instruction> Editor::returns_of_main() const
{
   std::vector<Instruction> returns;
   for (const spirv::Module::Block& block : blocks_of_main()) {
      if (block.terminator.op() == Op::OpReturn)
         returns.push_back(block.terminator);
   }
   return returns;
}

Instruction Editor::parsed_decoration(Target target, spv::Decoration kind) const
{
   Instruction found;
   const auto consider = [&](uint32_t member, Instruction decoration) {
      if (member == target.member && decoration.op() != Op::OpMemberName &&
          decoration.as<spv::Decoration>(0) == kind && !removed_[offset_of(decoration)])
         found = decoration;
   };
   if (is_parsed(target.id) && target.member == Target::whole)
      parsed_.for_each_decoration(target.id, [&](Instruction in) { consider(Target::whole, in); });
   else if (is_parsed(target.id))
      parsed_.for_each_member_decoration(target.id, consider);
   return found;
}

std::optional<uint32_t> Editor::decoration(Target target, spv::Decoration kind) const
{
   if (const Instruction decoration = parsed_decoration(target, kind))
      return decoration.num_operands() > 1 ? decoration[1] : 0;
   if (const auto added = new_decorations_.find({target, kind}); added != new_decorations_.end())
      return added->second.value_or(0);
   return std::nullopt;
}

void Editor::decorate(Target target, spv::Decoration kind, std::optional<uint32_t> operand)
{
   remove_decoration(target, kind);
   new_decorations_[{target, kind}] = operand;
   changed_ = true;
}

void Editor::remove_decoration(Target target, spv::Decoration kind)
{
   while (const Instruction decoration = parsed_decoration(target, kind))
      remove(decoration);
   new_decorations_.erase({target, kind});
}

void Editor::remove_everywhere(spv::Decoration kind)
{
   for (const Instruction decoration :
        spirv::Instructions{declarations().first, &words_[first_type_]}) {
      const bool on_member = decoration.op() == Op::OpMemberDecorate;
      if ((on_member || decoration.op() == Op::OpDecorate) &&
          decoration.as<spv::Decoration>(1 + on_member) == kind)
         remove(decoration);
   }
   std::erase_if(new_decorations_, [&](const auto& added) { return added.first.second == kind; });
}

// The words that an Instruction views are this editor's own, so it may write to them.
void Editor::set_operand(Instruction instruction, uint32_t operand, uint32_t value)
{
   assert(operand < instruction.num_operands());
   const_cast<uint32_t*>(instruction.end() - instruction.num_operands())[operand] = value;
}

void Editor::set_type(Instruction instruction, uint32_t type)
{
   assert(instruction.type_id() != 0);
   const_cast<uint32_t*>(instruction.begin())[1] = type;
}

void Editor::retype(const Variable& variable, uint32_t type)
{
   const Instruction declaration = definition(variable.id);
   if (type != pointee(declaration.type_id()))
      set_type(declaration, define(declaration, Op::OpTypePointer, {declaration[0], type}));
}

uint32_t Editor::offset_of(Instruction instruction) const
{
   if (const uint32_t id = instruction.result_id(); !is_parsed(id))
      return insertions_[new_definitions_[id - parsed_.id_bound()]].before;
   return instruction.begin() - words_.data();
}

void Editor::remove(Instruction instruction)
{
   assert(is_parsed(instruction.result_id()));
   removed_[instruction.begin() - words_.data()] = true;
   changed_ = true;
}

void Editor::insert(Instruction before, Op op, const std::vector<uint32_t>& words)
{
   Insertion insertion{offset_of(before), {first_word(op, words.size())}};
   insertion.words.insert(insertion.words.end(), words.begin(), words.end());
   insertions_.push_back(std::move(insertion));
   changed_ = true;
}

void Editor::replace(Instruction instruction, Op op, const std::vector<uint32_t>& words)
{
   insert(instruction, op, words);
   remove(instruction);
}

uint32_t Editor::define(Instruction before, Op op, std::vector<uint32_t> words)
{
   const uint32_t id = parsed_.id_bound() + new_definitions_.size();
   const bool has_type = spirv::info(op).first_operand > 2;
   words.insert(words.begin() + has_type, id);
   new_definitions_.push_back(insertions_.size());
   insert(before, op, words);
   return id;
}

uint32_t Editor::declare(Op op, std::vector<uint32_t> words)
{
   return define(parsed_.functions.front().declaration, op, std::move(words));
}

uint32_t Editor::type(Op op, const std::vector<uint32_t>& operands)
{
   const auto matches = [&](Instruction type) {
      return type.op() == op && std::equal(type.end() - type.num_operands(), type.end(),
                                           operands.begin(), operands.end());
   };
   for (const Instruction type : spirv::Instructions{&words_[first_type_], code().first}) {
      if (matches(type))
         return type.result_id();
   }
   for (const Insertion& insertion : insertions_) {
      if (const Instruction type(insertion.words.data()); matches(type))
         return type.result_id();
   }
   return declare(op, operands);
}

uint32_t Editor::pointer_type(spv::StorageClass storage, uint32_t pointee)
{
   return type(Op::OpTypePointer, {static_cast<uint32_t>(storage), pointee});
}

uint32_t Editor::uint_type()
{
   if (uint_type_)
      return uint_type_;
   uint_type_ = type(Op::OpTypeInt, {32, 0});
   if (is_parsed(uint_type_)) {
      remove(definition(uint_type_));
      insert(Instruction(&words_[first_type_]), Op::OpTypeInt, {uint_type_, 32, 0});
   } else {
      insertions_[new_definitions_[uint_type_ - parsed_.id_bound()]].before = first_type_;
   }
   return uint_type_;
}

std::vector<uint32_t> with_string(std::vector<uint32_t> first, std::string_view text)
{
   const size_t start = first.size();
   first.resize(start + text.size() / sizeof(uint32_t) + 1);
   std::ranges::copy(text, reinterpret_cast<char*>(&first[start]));
   return first;
}

} // namespace halfpipe::glsl
