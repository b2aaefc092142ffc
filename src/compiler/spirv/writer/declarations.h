// The types, constants, variables and decorations of the module that is being written.
//
// It starts with all those of the source, under their own ids, which is why the interface cannot
// change. New ones get ids above those. assemble() later drops what nothing uses.

#pragma once

#include "compiler/spirv/specialization.h"
#include "util/arena.h"
#include "util/small_vector.h"

#include <set>
#include <unordered_map>

namespace halfpipe::spirv {

using Words = std::vector<uint32_t>;
using WordSpan = std::span<const uint32_t>;
using WordList = SmallVector<uint32_t, 8>;

/// Appends an instruction. `head` is its result's type and id, where it has those.
void append(Words& out, spv::Op op, std::initializer_list<uint32_t> head, WordSpan operands = {});
/// The words of a literal string.
Words encode(std::string_view text);

inline WordSpan operands_of(Instruction instruction)
{
   return {instruction.end() - instruction.num_operands(), instruction.end()};
}

inline Instructions instructions_in(WordSpan words)
{
   return {words.data(), words.data() + words.size()};
}

template <typename Enum>
constexpr uint32_t word_of(Enum value)
{
   return static_cast<uint32_t>(value);
}

/// An instruction without its result's id, by which equal ones are found.
struct InstructionKey {
   InstructionKey(spv::Op op, uint32_t type, WordSpan operands);

   bool operator==(const InstructionKey& other) const;
   struct Hash {
      size_t operator()(const InstructionKey& key) const;
   };

   WordList words;
};

class Declarations {
public:
   Declarations(const Module& source, const Specialization& specialization);

   const Module& source;

   uint32_t new_id() { return id_bound_++; }
   uint32_t id_bound() const { return id_bound_; }

   /// In an order in which they may be written. Strings and instruction sets are among them.
   std::span<const Instruction> all() const { return all_; }
   /// None if `id` is not declared.
   Instruction find(uint32_t id) const;
   /// Throws if it is not.
   Instruction operator[](uint32_t id) const;

   /// `type` is 0 for an instruction that has none.
   uint32_t add(spv::Op op, uint32_t type, WordSpan operands);
   /// The same, unless there is an equal one that has no decoration.
   uint32_t find_or_add(spv::Op op, uint32_t type, WordSpan operands);

   // Decorations of new ids, those in functions included.

   void decorate(uint32_t id, WordSpan decoration);
   void decorate_member(uint32_t id, uint32_t member, spv::Decoration decoration);
   const Words& new_decorations() const { return new_decorations_; }
   /// For a decoration with no operand. It may be given twice.
   void mark(uint32_t id, spv::Decoration decoration);
   bool has_mark(uint32_t id, spv::Decoration decoration) const;

   /// Each entry point says whether it wants a variable of the source to stay relaxed.
   void vote_on_precision(uint32_t variable, bool stays_relaxed);
   bool has_lost_relaxed_precision(uint32_t variable) const;

private:
   Instruction make(spv::Op op, uint32_t type, uint32_t id, WordSpan operands);
   Instruction without_specialization(Instruction constant, const Specialization& specialization);
   bool can_be_shared(Instruction declaration) const;
   void record(Instruction declaration);

   Arena arena_;
   uint32_t id_bound_;
   std::vector<Instruction> all_;
   std::unordered_map<uint32_t, Instruction> by_id_;
   std::unordered_map<InstructionKey, uint32_t, InstructionKey::Hash> shared_;
   Words new_decorations_;
   std::set<std::pair<uint32_t, spv::Decoration>> marks_;
   std::unordered_map<uint32_t, bool> stays_relaxed_;
};

/// The words of an OpConstant of a scalar type.
WordList constant_words(Instruction type, uint64_t bits);

} // namespace halfpipe::spirv
