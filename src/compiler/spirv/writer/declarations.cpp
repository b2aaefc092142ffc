#include "compiler/spirv/writer/declarations.h"

#include "util/bits.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;

constexpr size_t max_instruction_words = UINT16_MAX;

bool is_declaration(Instruction instruction)
{
   const spv::Op op = instruction.op();
   return op == OpTypeForwardPointer || (instruction.has_result() && op != OpDecorationGroup &&
                                         op != OpExtInst && op != OpExtInstWithForwardRefsKHR);
}

bool is_specializable(spv::Op op)
{
   return (op >= OpSpecConstantTrue && op <= OpSpecConstantOp) ||
          op == OpSpecConstantCompositeReplicateEXT;
}

} // namespace

void append(Words& out, spv::Op op, std::initializer_list<uint32_t> head, WordSpan operands)
{
   const size_t count = 1 + head.size() + operands.size();
   if (count > max_instruction_words)
      unsupported("an {} would pass SPIR-V's limit of {} words", name_of(op),
                  max_instruction_words);
   out.push_back(count << spv::WordCountShift | word_of(op));
   out.insert(out.end(), head);
   out.insert(out.end(), operands.begin(), operands.end());
}

Words encode(std::string_view text)
{
   Words words(text.size() / sizeof(uint32_t) + 1);
   text.copy(reinterpret_cast<char*>(words.data()), text.size());
   return words;
}

WordList constant_words(Instruction type, uint64_t bits)
{
   const uint32_t size = type[0];
   if (size > 32)
      return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
   const bool is_negative = type.op() == OpTypeInt && type[1] && size && bits >> (size - 1) & 1;
   return {static_cast<uint32_t>(is_negative ? bits | ~bit_mask(size) : bits & bit_mask(size))};
}

InstructionKey::InstructionKey(spv::Op op, uint32_t type, WordSpan operands)
   : words{word_of(op), type}
{
   words.append(operands);
}

bool InstructionKey::operator==(const InstructionKey& other) const
{
   return std::ranges::equal(words, other.words);
}

size_t InstructionKey::Hash::operator()(const InstructionKey& key) const
{
   return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(key.words.data()), key.words.size() * sizeof(uint32_t)});
}

Declarations::Declarations(const Module& source, const Specialization& specialization)
   : source(source), id_bound_(source.id_bound())
{
   for (Instruction declaration : source.declarations) {
      if (!is_declaration(declaration))
         continue;
      if (is_specializable(declaration.op()) && !specialization.open_cause(declaration.result_id()))
         declaration = without_specialization(declaration, specialization);
      record(declaration);
      if (can_be_shared(declaration))
         shared_.try_emplace({declaration.op(), declaration.type_id(), operands_of(declaration)},
                             declaration.result_id());
   }
}

Instruction Declarations::make(spv::Op op, uint32_t type, uint32_t id, WordSpan operands)
{
   Words words;
   if (type)
      append(words, op, {type, id}, operands);
   else
      append(words, op, {id}, operands);
   auto* const kept = arena_.allocate_array<uint32_t>(words.size());
   std::ranges::copy(words, kept);
   return Instruction(kept);
}

/// An OpSpecConstantOp stays, with operands that are now plain constants.
Instruction Declarations::without_specialization(Instruction constant,
                                                 const Specialization& specialization)
{
   const uint32_t type = constant.type_id();
   const uint32_t id = constant.result_id();
   const std::optional<uint64_t> given = specialization.given_bits(id);
   switch (constant.op()) {
   case OpSpecConstantTrue:
   case OpSpecConstantFalse: {
      const bool value = given.value_or(constant.op() == OpSpecConstantTrue);
      return make(value ? OpConstantTrue : OpConstantFalse, type, id, {});
   }
   case OpSpecConstant:
      return make(OpConstant, type, id,
                  given ? constant_words((*this)[type], *given) : WordList(operands_of(constant)));
   case OpSpecConstantComposite: {
      const bool is_plain = std::ranges::none_of(operands_of(constant), [&](uint32_t part) {
         return is_specializable((*this)[part].op());
      });
      return is_plain ? make(OpConstantComposite, type, id, operands_of(constant)) : constant;
   }
   default: return constant;
   }
}

/// A pointer type's stride does no harm where none is needed.
bool Declarations::can_be_shared(Instruction declaration) const
{
   if (!declaration.has_result() || declaration.op() == OpVariable)
      return false;
   bool is_decorated = false;
   source.for_each_decoration(declaration.result_id(), [&](Instruction) { is_decorated = true; });
   source.for_each_member_decoration(declaration.result_id(), [&](uint32_t, Instruction one) {
      is_decorated |= one.op() != OpMemberName;
   });
   return !is_decorated || declaration.op() == OpTypePointer;
}

void Declarations::record(Instruction declaration)
{
   all_.push_back(declaration);
   if (declaration.has_result())
      by_id_.emplace(declaration.result_id(), declaration);
}

Instruction Declarations::find(uint32_t id) const
{
   const auto found = by_id_.find(id);
   return found == by_id_.end() ? Instruction() : found->second;
}

Instruction Declarations::operator[](uint32_t id) const
{
   const Instruction found = find(id);
   if (!found)
      fail("the module is not valid: %{} is not declared before its use", id);
   return found;
}

uint32_t Declarations::add(spv::Op op, uint32_t type, WordSpan operands)
{
   const uint32_t id = new_id();
   record(make(op, type, id, operands));
   return id;
}

uint32_t Declarations::find_or_add(spv::Op op, uint32_t type, WordSpan operands)
{
   uint32_t& id = shared_[{op, type, operands}];
   if (!id)
      id = add(op, type, operands);
   return id;
}

void Declarations::decorate(uint32_t id, WordSpan decoration)
{
   append(new_decorations_, OpDecorate, {id}, decoration);
}

void Declarations::decorate_member(uint32_t id, uint32_t member, spv::Decoration decoration)
{
   append(new_decorations_, OpMemberDecorate, {id, member, word_of(decoration)});
}

void Declarations::mark(uint32_t id, spv::Decoration decoration)
{
   if (marks_.emplace(id, decoration).second)
      decorate(id, std::array{word_of(decoration)});
}

bool Declarations::has_mark(uint32_t id, spv::Decoration decoration) const
{
   return marks_.contains({id, decoration});
}

void Declarations::vote_on_precision(uint32_t variable, bool stays_relaxed)
{
   stays_relaxed_[variable] |= stays_relaxed;
}

bool Declarations::has_lost_relaxed_precision(uint32_t variable) const
{
   const auto found = stays_relaxed_.find(variable);
   return found != stays_relaxed_.end() && !found->second;
}

} // namespace halfpipe::spirv
