// C reaches its locals through casts and pointer arithmetic: an array decays, a float3 is read as a
// float4, a memcpy sees bytes. Such a variable is only bytes, so this pass replaces it by variables
// that fit how the bytes are used, which need no cast and so can leave memory.
//
// Where every offset is constant, each aligned block of 8 bytes is halved until no access is
// smaller than the piece that it touches, and each piece becomes a scalar. Otherwise the variable
// becomes one array of its smallest access, which unrolling may yet make direct.

#include "compiler/nir/derefs.h"
#include "compiler/nir/initializer.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/repack.h"
#include "util/bits.h"

#include <cstring>

namespace halfpipe::nir {
namespace {

constexpr uint32_t widest_piece = 8;
/// Anything larger stays in memory whatever its type.
constexpr uint32_t max_bytes = 4096;

struct Place {
   VariableId variable;
   uint32_t offset = 0;  ///< Wraps.
   uint32_t strides = 0; ///< Those of the indices that are not constant, or-ed together.
};

struct Bytes {
   bool is_cast = false;
   bool escapes = false;
   bool is_indexed = false;
   uint32_t size = 0;
   uint32_t unit = widest_piece; ///< Divides every size, offset and stride.
   /// At the offset of a block, the sizes at which it is halved, or-ed together.
   std::vector<uint8_t> halved;
   std::vector<VariableId> pieces; ///< By offset, or the one array.
   std::vector<uint8_t> contents;  ///< Of a constant.

   bool is_replaced() const { return is_cast && !escapes; }
};

uint32_t stride_of(const Shader& shader, const Instr& deref)
{
   return deref.op == Op::deref_array ? shader.types[shader[deref.source(0)].type()].stride
                                      : deref.stride();
}

class Splitter {
public:
   explicit Splitter(Shader& shader)
      : shader_(shader), places_(shader.num_values()), variables_(shader.variables.size())
   {
   }

   bool run()
   {
      for_each_instr(shader_, [&](Value value, const Instr& instr) { locate(value, instr); });
      if (!has_casts_)
         return false;
      for_each_deref_use(shader_, [&](const Instr& user, unsigned source, Value deref) {
         note_use(user, source, deref);
      });
      const bool progress = rewrite(
         shader_, [&](Builder& b, Value value, Instr& instr) { return visit(b, value, instr); });
      for (const VariableId id : variables_.keys()) {
         if (variables_[id].is_replaced() && shader_.variables[id].mode == Mode::Function)
            shader_.variables[id].removed = true;
      }
      return progress;
   }

private:
   void locate(Value value, const Instr& deref)
   {
      if (!deref.is(Trait::Deref) || !(Mode::Function | Mode::Constant).has(deref.mode()))
         return;
      Place& place = places_[value];
      place = deref.op == Op::deref_var ? Place{deref.variable()} : places_[deref.source(0)];
      if (!place.variable)
         return;

      Bytes& bytes = variables_[place.variable];
      if (deref.op == Op::deref_var) {
         bytes.size = shader_.types[deref.type()].size;
         bytes.escapes |= bytes.size > max_bytes;
      } else if (deref.op == Op::deref_struct) {
         place.offset +=
            shader_.types[shader_[deref.source(0)].type()].child_offset(deref.member());
      } else if (deref.op != Op::deref_cast) {
         if (const std::optional<uint64_t> index = shader_.as_constant(deref.source(1)))
            place.offset += *index * stride_of(shader_, deref);
         else
            place.strides |= stride_of(shader_, deref);
      }
      if (deref.op == Op::deref_cast || deref.op == Op::deref_ptr_as_array)
         has_casts_ = bytes.is_cast = true;
   }

   void note_use(const Instr& user, unsigned source, Value deref)
   {
      const Place place = places_[deref];
      if (!place.variable || !variables_[place.variable].is_cast ||
          shader_[deref].mode() == Mode::Constant || (user.is(Trait::Deref) && source == 0))
         return;
      Bytes& bytes = variables_[place.variable];
      const Type& type = shader_.types[shader_[deref].type()];
      const bool accesses =
         source == 0 && (user.op == Op::load_deref || user.op == Op::store_deref);
      bytes.escapes |= !accesses || type.bit_size == 1;
      if (bytes.escapes)
         return;

      const uint32_t size =
         1U << std::countr_zero(type.bit_size / 8U | place.offset | place.strides);
      bytes.unit = std::min(bytes.unit, size);
      bytes.is_indexed |= place.strides != 0;
      shader_.spend(bytes.size - bytes.halved.size());
      bytes.halved.resize(bytes.size);
      for (uint32_t at = place.offset; at - place.offset < type.size && at < bytes.size;
           at += size) {
         for (uint32_t block = 2 * size; block <= widest_piece; block *= 2)
            bytes.halved[at & ~(block - 1)] |= block;
      }
   }

   Rewritten visit(Builder& b, Value value, const Instr& instr)
   {
      const bool accesses = instr.op == Op::load_deref || instr.op == Op::store_deref;
      if (!accesses && !instr.is(Trait::Deref))
         return {};
      const Value deref = accesses ? instr.source(0) : value;
      const Place place = places_.has(deref) ? places_[deref] : Place{};
      if (!place.variable || !variables_[place.variable].is_replaced())
         return {};
      if (shader_[deref].mode() == Mode::Constant)
         return instr.op == Op::load_deref ? fold(b, place, instr) : Rewritten{};
      if (!accesses)
         return Rewritten::removed();

      b.flags = {};
      const PieceAccess access{b, variables_[place.variable], place.variable,
                               place.strides ? index_of(b, deref, variables_[place.variable].unit)
                                             : Value{}};
      const Type& type = shader_.types[shader_[deref].type()];
      const uint32_t size = type.bit_size / 8;
      const uint32_t count = type.num_scalars;
      Values loaded;
      for (uint32_t i = 0; i < count; ++i) {
         if (instr.op == Op::load_deref)
            loaded.push_back(access.load(place.offset + i * size, size));
         else
            access.store(place.offset + i * size, instr.variadic_sources()[i]);
      }
      return loaded.empty() ? Rewritten::removed() : Rewritten(std::move(loaded));
   }

   /// The part of an offset that is not constant, in units.
   Value index_of(Builder& b, Value deref, uint32_t unit) const
   {
      Value sum = b.imm(0);
      for (const Instr* step = &b[deref]; step->op != Op::deref_var; step = &b[step->source(0)]) {
         shader_.spend(1);
         if (step->num_sources == 2 && !b[step->source(1)].is_constant()) {
            const Value index = b.i2i(step->source(1), 32);
            sum = b.iadd(sum, b.imul(index, b.imm(stride_of(shader_, *step) / unit)));
         }
      }
      return sum;
   }

   /// Initializers of local arrays are copied from constants, through casts.
   Rewritten fold(Builder& b, Place place, const Instr& load)
   {
      std::vector<uint8_t>& contents = variables_[place.variable].contents;
      if (contents.empty()) {
         const Variable& variable = shader_.variables[place.variable];
         shader_.spend(shader_.types[variable.type].num_parts);
         contents = initial_bytes(shader_, variable);
      }
      const uint64_t size = load.bit_size / 8;
      if (place.strides || !size || place.offset + size * load.num_components > contents.size())
         return {};
      Values values;
      for (uint32_t i = 0; i < load.num_components; ++i) {
         uint64_t bits = 0;
         std::memcpy(&bits, &contents[place.offset + i * size], size);
         values.push_back(b.imm(bits, load.bit_size));
      }
      return values;
   }

   /// One load or store, in pieces.
   struct PieceAccess {
      Builder& b;
      Bytes& bytes;
      VariableId original;
      Value index;

      bool is_halved(uint32_t offset, uint32_t size) const
      {
         if (bytes.is_indexed)
            return size > bytes.unit;
         return offset % size || (offset < bytes.size && bytes.halved[offset] & size);
      }

      VariableId declare(TypeId type) const
      {
         Variable piece = b.shader.variables[original];
         piece.type = type;
         return b.shader.variables.add(std::move(piece));
      }

      /// None if it lies outside the variable.
      Value piece(uint32_t offset, uint32_t size) const
      {
         if (!index && offset >= bytes.size)
            return {};
         Types& types = b.shader.types;
         const TypeId scalar = types.scalar(BaseType::Uint, 8 * size);
         bytes.pieces.resize(bytes.is_indexed ? 1 : bytes.size);
         VariableId& variable = bytes.pieces[bytes.is_indexed ? 0 : offset];
         if (!variable)
            variable = declare(
               bytes.is_indexed ? types.array(scalar, div_round_up(bytes.size, size)) : scalar);
         const Value whole = b.deref_var(variable);
         if (!bytes.is_indexed)
            return whole;
         const Value first = b.imm(static_cast<int32_t>(offset) / static_cast<int32_t>(size));
         return b.deref_array(whole, index ? b.iadd(index, first) : first);
      }

      Value load(uint32_t offset, uint32_t size) const
      {
         if (is_halved(offset, size)) {
            const std::array halves{load(offset, size / 2), load(offset + size / 2, size / 2)};
            return repack(b, halves, 8 * size)[0];
         }
         const Value deref = piece(offset, size);
         return deref ? b.load_deref(deref)[0] : b.undef(8 * size);
      }

      void store(uint32_t offset, Value value) const
      {
         const uint32_t size = b.size_of(value) / 8;
         if (is_halved(offset, size)) {
            const auto halves = repack(b, {&value, 1}, 4 * size);
            store(offset, halves[0]);
            store(offset + size / 2, halves[1]);
         } else if (const Value deref = piece(offset, size)) {
            b.store_deref(deref, {&value, 1});
         }
      }
   };

   Shader& shader_;
   IdVector<Value, Place> places_;
   IdVector<VariableId, Bytes> variables_;
   bool has_casts_ = false;
};

} // namespace

bool split_cast_variables(Shader& shader)
{
   return shader.info.is_kernel && Splitter(shader).run();
}

} // namespace halfpipe::nir
