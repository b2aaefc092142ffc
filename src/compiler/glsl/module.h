// A SPIR-V module fresh from glslang, opened for editing. Only the declarations are indexed; the
// functions, which are most of it, stay as words. Nothing is checked, since glslang wrote it.

#pragma once

#include "halfpipe/pipeline.h"

#include <spirv/unified1/spirv.hpp11>

#include <optional>
#include <string_view>

namespace halfpipe::glsl {

using Words = std::span<const uint32_t>;

constexpr size_t header_words = 5;

inline spv::Op opcode_of(uint32_t first_word)
{
   return static_cast<spv::Op>(first_word & spv::OpCodeMask);
}

inline uint32_t word_count_of(uint32_t first_word)
{
   return first_word >> spv::WordCountShift;
}

void append_instruction(std::vector<uint32_t>& out, spv::Op op,
                        const std::vector<uint32_t>& operands);

/// A variable, type or constant, or one member of a struct type.
struct Target {
   static constexpr uint32_t whole = ~uint32_t{0};

   uint32_t id = 0;
   uint32_t member = whole;

   friend bool operator==(Target, Target) = default;
};

class Module {
public:
   struct Variable {
      uint32_t id = 0;
      uint32_t type = 0; ///< What it points to.
      spv::StorageClass storage{};
      uint32_t initializer = 0;
   };

   Module(Stage stage, Words words);

   Stage stage() const { return stage_; }
   std::vector<uint32_t> words() const;

   /// The global variables, in the order of their first use.
   std::vector<Variable> variables() const;
   spv::Op opcode(uint32_t id) const { return declaration(id).op; }

   /// Those after the opcode, the result's type and id among them. Valid until a declaration is
   /// added.
   std::span<uint32_t> operands(uint32_t id);
   Words operands(uint32_t id) const;
   Words members(uint32_t struct_type) const { return operands(struct_type).subspan(1); }
   uint32_t array_length(uint32_t array_type) const;
   /// `type` itself, or for an array its innermost element.
   uint32_t without_arrays(uint32_t type) const;

   std::string_view name(Target target) const;
   /// The operand of a decoration, or 0 if it takes none.
   std::optional<uint32_t> decoration(Target target, spv::Decoration kind) const;
   /// Replaces any decoration of the same kind.
   void decorate(Target target, spv::Decoration kind, std::optional<uint32_t> operand = {});
   void remove_decoration(Target target, spv::Decoration kind);
   void remove_everywhere(spv::Decoration kind);
   void remove_initializer(uint32_t variable);

   uint32_t new_id();
   /// Adds a type, constant or variable just before the declaration of `user`, or last if that is
   /// 0, and returns its id. `operands` leaves out the result id.
   uint32_t declare(spv::Op op, std::vector<uint32_t> operands, uint32_t user = 0);
   /// The type that `op` and `operands` describe, declared last if the module has none.
   uint32_t type(spv::Op op, const std::vector<uint32_t>& operands);

   /// The 32-bit unsigned type, moved to where any declaration can use it.
   uint32_t uint_type();

   std::vector<uint32_t> functions;

private:
   /// Ends the list of an id's names or decorations.
   static constexpr uint32_t none = ~uint32_t{0};

   struct Declaration {
      spv::Op op{};
      uint32_t first = 0; ///< In `pool_`.
      uint32_t count = 0;
   };
   struct Name {
      uint32_t member = Target::whole;
      uint32_t text = 0; ///< In `head_`.
      uint32_t next = none;
   };
   struct Decoration {
      Target target;
      spv::Decoration kind{};
      std::optional<uint32_t> operand;
      uint32_t next = none;
      bool removed = false;
   };
   struct IdInfo {
      std::optional<Declaration> declaration;
      uint32_t first_name = none;
      uint32_t first_decoration = none;
   };

   const Declaration& declaration(uint32_t id) const { return *ids_[id].declaration; }
   void add_name(Target target, uint32_t text);
   void add_decoration(Target target, Words kind_and_operand);
   void add_declaration(spv::Op op, Words operands, size_t position);
   bool index(Words instruction);

   Stage stage_;
   /// All that comes before the decorations, and the rare decorations.
   std::vector<uint32_t> head_;
   std::vector<Name> names_;
   std::vector<Decoration> decorations_;
   std::vector<uint32_t> declaration_order_;
   std::vector<uint32_t> pool_;
   std::vector<IdInfo> ids_;
};

} // namespace halfpipe::glsl
