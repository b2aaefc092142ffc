// A *site* is an instruction that the debugger watches. Most sites are places where 16 bits could
// change a value. The rest are places where such a change shows.
//
// The shaders are not optimised, so every value is one that the author wrote, and a finding can
// name it. This line has four sites:
//
//    mediump float phase = 32.0 * reach + seconds;       // `seconds` is a mediump uniform
//
//    Operation   32.0 * reach
//    Load        seconds
//    Operation   ... + seconds
//    Store       phase
//
// `reach` is a local variable, so its load is no site: it was narrowed when it was stored.
//
// Sites are numbered in program order, with a producer's before its consumer's, and with every call
// inlined. So outside loops, a site can affect only those with higher numbers. blame.h relies on
// that.

#pragma once

#include "pipeline/pipeline.h"

namespace halfpipe::precision {

struct Site {
   enum class Role : uint8_t {
      // These round a value to 16 bits.
      Operation,  ///< A relaxed ALU instruction: its operands and its result.
      Store,      ///< A value on its way into a variable.
      Load,       ///< A uniform, an input or a buffer's value on its way into the shader.
      Texel,      ///< The result of a relaxed sample or image load.
      Conversion, ///< To a 16-bit type.

      // These are only watched.
      WideOperation, ///< A 32-bit operation that may turn a rounded operand into a NaN.
      Coordinates,   ///< Of a sample. `operands` pair each with the texture's size along it.
      Write,         ///< To memory or an image: `operands` are written to `address`.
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

/// The IR of a pipeline, with its sites.
class InstrumentedPipeline {
public:
   /// Throws an Error.
   InstrumentedPipeline(const Pipeline& pipeline, const Options& options);

   /// It runs wholly in 32 bits, unless a hook narrows its sites.
   pipeline::Unit unit;
   std::vector<Site> sites;

   /// The pipeline must have this stage.
   const nir::Shader& shader(Stage stage) const;
   const nir::Instr& instr(const Site& site) const { return shader(site.stage)[site.value]; }
   Location location(const Site& site) const;
   size_t count_narrowing() const;
};

/// The IR before any pass, with every flag that the source gives.
pipeline::Unit read_verbatim(const Pipeline& pipeline, const Options& options);

/// Whether the low 16 bits of the result depend only on those of the operands. Such an operation is
/// the same for signed and unsigned integers, so its opcode does not tell which it has.
bool ignores_sign(const nir::Instr& alu);

} // namespace halfpipe::precision
