// Edits a module that glslang wrote. spirv::Module parses it; the changes are kept beside its words
// and merged in when the module is written out.

#pragma once

#include "compiler/spirv/module.h"
#include "halfpipe/pipeline.h"

#include <map>
#include <optional>

namespace halfpipe::glsl {

using spirv::Instruction;

/// A variable, type or value, or one member of a struct type.
struct Target {
   static constexpr uint32_t whole = ~uint32_t{0};

   uint32_t id = 0;
   uint32_t member = whole;

   friend auto operator<=>(Target, Target) = default;
};

class Editor {
public:
   struct Variable {
      uint32_t id = 0;
      uint32_t type = 0; ///< What it points to.
      spv::StorageClass storage{};
      uint32_t initializer = 0;
   };

   Editor(Stage stage, std::vector<uint32_t> words);
   Editor(Editor&&) = default;
   Editor& operator=(Editor&&) = default;

   Stage stage() const { return stage_; }
   std::vector<uint32_t> words() const;

   /// These four show the module as of the last commit, and also the words that were changed in
   /// place.
   const spirv::Module& parsed() const { return parsed_; }
   spirv::Instructions declarations() const; ///< All that comes before the first function.
   spirv::Instructions code() const;
   std::vector<Variable> variables() const; ///< The global ones, in the order of their first use.

   /// Merges the changes and parses the module again, which invalidates every Instruction.
   void commit();

   Instruction definition(uint32_t id) const;
   spv::Op opcode(uint32_t id) const { return definition(id).op(); }
   uint32_t type_of(uint32_t value) const { return definition(value).type_id(); }
   uint32_t pointee(uint32_t pointer_type) const { return definition(pointer_type)[1]; }
   uint32_t constant_value(uint32_t constant) const { return definition(constant)[0]; }
   /// 0 if the buffer's size decides.
   uint32_t array_length(uint32_t array_type) const;
   /// `type` itself, or for an array its innermost element.
   uint32_t without_arrays(uint32_t type) const;
   std::string_view name(Target target) const;
   /// For a new id. It shows after the next commit.
   void set_name(uint32_t id, std::string_view name);

   /// The first instruction after the variables of the entry point, and each that leaves it.
   Instruction start_of_main() const;
   std::vector<Instruction> returns_of_main() const;

   /// The operand of a decoration, or 0 if it takes none.
   std::optional<uint32_t> decoration(Target target, spv::Decoration kind) const;
   /// Replaces any decoration of the same kind.
   void decorate(Target target, spv::Decoration kind, std::optional<uint32_t> operand = {});
   void remove_decoration(Target target, spv::Decoration kind);
   void remove_everywhere(spv::Decoration kind);

   /// These two change a word in place.
   void set_operand(Instruction instruction, uint32_t operand, uint32_t value);
   void set_type(Instruction instruction, uint32_t type);

   /// Makes a global variable point to `type`, which is declared before it.
   void retype(const Variable& variable, uint32_t type);

   void remove(Instruction instruction);
   /// Adds an instruction whose words after the opcode are `words`.
   void insert(Instruction before, spv::Op op, const std::vector<uint32_t>& words);
   void replace(Instruction instruction, spv::Op op, const std::vector<uint32_t>& words);
   /// Adds an instruction that has a result, and returns its id. `words` leaves the id out.
   uint32_t define(Instruction before, spv::Op op, std::vector<uint32_t> words);
   /// The same for a type, a constant or a global variable, which goes after all the others.
   uint32_t declare(spv::Op op, std::vector<uint32_t> words);

   /// The type that `op` and `operands` describe, declared last if the module has none.
   uint32_t type(spv::Op op, const std::vector<uint32_t>& operands);
   uint32_t pointer_type(spv::StorageClass storage, uint32_t pointee);
   /// The 32-bit unsigned type, moved to where any declaration can use it.
   uint32_t uint_type();

private:
   struct Insertion {
      uint32_t before = 0; ///< An offset into `words_`.
      std::vector<uint32_t> words;
   };

   /// An id that is neither parsed nor new is left to the parser, which refuses it.
   bool is_parsed(uint32_t id) const
   {
      return id < parsed_.id_bound() || id - parsed_.id_bound() >= new_definitions_.size();
   }
   /// Where it stands in `words_`, or what it was inserted before.
   uint32_t offset_of(Instruction instruction) const;
   std::span<const spirv::Module::Block> blocks_of_main() const;
   Instruction parsed_decoration(Target target, spv::Decoration kind) const;
   void append_decorations(std::vector<uint32_t>& out) const;

   Stage stage_;
   std::vector<uint32_t> words_;
   spirv::Module parsed_;
   uint32_t first_type_ = 0; ///< An offset, like the next.
   uint32_t first_function_ = 0;

   std::vector<Insertion> insertions_;
   std::vector<uint32_t> new_definitions_; ///< For each new id, its index in `insertions_`.
   std::vector<bool> removed_;             ///< By offset.
   std::map<std::pair<Target, spv::Decoration>, std::optional<uint32_t>> new_decorations_;
   uint32_t uint_type_ = 0;
   bool changed_ = false;
};

/// The words of a string operand, after the words of `first`.
std::vector<uint32_t> with_string(std::vector<uint32_t> first, std::string_view text);

} // namespace halfpipe::glsl
