// A pipeline as its source has it, with a list of the places where 16 bits could change a value and
// of those where a change shows. Nothing is optimised, so every value is one that the author wrote.

#pragma once

#include "pipeline/pipeline.h"

namespace halfpipe::precision {

struct Site {
   enum class Role : uint8_t {
      // These narrow.
      Operation, ///< Its operands and its result.
      Store,     ///< A value on its way into a variable.
      Load,      ///< A uniform, an input or a buffer's value on its way into the shader.
      Texel,
      Conversion, ///< To a 16-bit type.

      // These are only watched.
      WideOperation, ///< For a NaN.
      Coordinates,   ///< `operands` are pairs of a coordinate and the texture's size along it.
      Write,         ///< To memory or an image. `operands` are the values, and `address` where.
   };

   Role role = Role::Operation;
   Stage stage = Stage::Fragment;
   nir::Value value;
   nir::BaseType type = nir::BaseType::Float; ///< Of the result, or of what is written.
   std::string variable;                      ///< That is stored to or loaded from.
   nir::Values operands;
   nir::Values address;

   bool narrows() const { return role < Role::WideOperation; }
};

struct Location {
   std::string file;
   unsigned line = 0; ///< 0 if the module has no lines.

   friend bool operator==(const Location&, const Location&) = default;
};

class Specimen {
public:
   /// Throws an Error.
   Specimen(const Pipeline& pipeline, const Options& options);

   /// It runs wholly in 32 bits, unless a hook narrows its sites.
   pipeline::Unit unit;
   std::vector<Site> sites; ///< In program order, the vertex shader's first.

   const nir::Shader* shader(Stage stage) const;
   const nir::Instr& instr(const Site& site) const { return (*shader(site.stage))[site.value]; }
   Location location(const Site& site) const;
   size_t count_narrowing() const;
};

/// The IR before any pass, with every flag that the source gives.
pipeline::Unit read_verbatim(const Pipeline& pipeline, const Options& options);

/// Whether the low 16 bits of the result depend only on those of the operands.
bool ignores_sign(const nir::Instr& alu);

} // namespace halfpipe::precision
