// Samples, fetches and queries.

#include "adreno/compiler/select/selector.h"
#include "util/error.h"
#include "util/stage.h"

#include <bit>

namespace halfpipe::adreno {
namespace {

using enum Opcode;
using nir::ImageDim;
using nir::Op;

/// An immediate descriptor index has 4 bits. With a1.x, the instruction has 8 bits for one index
/// and a1.x has 13 for the other.
constexpr uint32_t short_indices = 1 << 4;
constexpr uint32_t indices_in_instruction = 1 << 8;
constexpr uint32_t indices_in_a1 = 1 << 13;
constexpr unsigned a1_table_bits = 3;
/// The gradients of samgq follow this many registers.
constexpr unsigned gradient_start = 4;
/// getlod gives fixed-point numbers with eight bits of fraction.
constexpr float lod_step = 1.0F / 256;
/// The launch state has 16 bits for each descriptor index of a prefetch.
constexpr uint32_t max_prefetch_index = UINT16_MAX;

constexpr isa::FloatTableEntry one_half = isa::float_table[1];
static_assert(one_half.f32 == std::bit_cast<uint32_t>(0.5F));

Opcode sample_opcode(const nir::Tex& tex, bool has_level)
{
   constexpr Opcode gathers[] = {gather4r, gather4g, gather4b, gather4a};
   switch (tex.op) {
   case Op::tex: return sam;
   case Op::txb: return samb;
   case Op::txl: return saml;
   case Op::txd: return samgq;
   case Op::tg4: return gathers[tex.component % 4];
   case Op::txf: return has_level ? isaml : isam;
   case Op::txf_ms: return isamm;
   default: return getlod;
   }
}

bool is_3d(const nir::Tex& tex)
{
   return tex.dim == ImageDim::D3 || tex.dim == ImageDim::Cube;
}

} // namespace

void Selector::select_texture(nir::Value value, const nir::Instr& instr)
{
   nir::Tex tex = nir::Tex::unpack(instr);
   if (tex.op == Op::txs || tex.op == Op::query_levels || tex.op == Op::texture_samples)
      return select_texture_query(value, tex);
   if (tex.min_lod && tex.op != Op::tex && tex.op != Op::txb && tex.op != Op::txl &&
       tex.op != Op::txd)
      unsupported("the {} has a minimum level only for samples", gpu_.product_name);
   if (instr.is(nir::Trait::NeedsHelpers))
      need_helpers(Program::Helpers::Coarse);
   if (select_prefetch(value, tex))
      return;

   if (tex.op == Op::txf && tex.lod && shader_.as_constant(tex.lod) == 0)
      tex.lod = {};
   const bool is_lod = tex.op == Op::lod;
   const bool half = instr.bit_size < 32 && !is_lod;
   Draft draft(sample_opcode(tex, bool(tex.lod)));
   if (tex.op == Op::txd && !has_quads(shader_.info.stage))
      draft.macro = Macro::QuadGradients;
   draft.code.type = machine_type(is_lod ? nir::BaseType::Int : tex.base_type, half);
   draft.code.is_1d = draft.code.opcode == isam;
   draft.defs = e_.new_vector(instr.num_components, half);
   set_texture_operands(draft, tex);
   set_texture_descriptors(draft, tex);
   e_.emit(draft);
   if (!is_lod)
      return define(value, draft.defs);

   Sources levels;
   for (const Value fixed_point : draft.defs) {
      const Source level = e_.convert(e_.as_source(fixed_point), isa::Type::S32, isa::Type::F32);
      const Source step = Source::immediate(std::bit_cast<uint32_t>(lod_step));
      levels.push_back(e_.resize_float(e_.alu(mul_f, level, step), instr.bit_size < 32));
   }
   define(value, std::span<const Source>(levels));
}

void Selector::set_texture_operands(Draft& draft, const nir::Tex& tex)
{
   const bool integers = tex.op == Op::txf || tex.op == Op::txf_ms;
   const unsigned dimensions = is_3d(tex) ? 3 : 2;
   // All operands share one width.
   bool half = tex.op != Op::txd;
   for (const nir::Value operand : {tex.coord[0], tex.coord[1], tex.coord[2], tex.comparator,
                                    tex.layer, tex.lod, tex.min_lod, tex.sample})
      half = half && (!operand || shader_[operand].bit_size < 32);
   const auto push = [&](Vector& vector, nir::Value operand, bool is_integer) {
      if (!operand)
         return;
      const Source value = source(operand);
      vector.push_back(e_.in_register(is_integer ? e_.resize_integer(value, half, true)
                                                 : e_.resize_float(value, half)));
   };
   // A 1D texture is a 2D one of height 1.
   const auto push_vector = [&](Vector& vector, const std::array<nir::Value, 3>& components,
                                bool is_integer, uint32_t missing) {
      for (unsigned i = 0; i < dimensions; ++i) {
         if (components[i])
            push(vector, components[i], is_integer);
         else
            vector.push_back(e_.in_register(Source::immediate(missing, half)));
      }
   };

   Vector& first = draft.sources[0];
   push_vector(first, tex.coord, integers, integers ? 0 : half ? one_half.f16 : one_half.f32);
   push(first, tex.comparator, false);
   push(first, tex.layer, integers);
   push(first, tex.sample, true);
   if (tex.op == Op::txd) {
      if (first.size() > gradient_start)
         unsupported("the {} has no gradients for a cube array with a comparison",
                     gpu_.product_name);
      first.resize(gradient_start);
      push_vector(first, tex.ddx, false, 0);
      push_vector(first, tex.ddy, false, 0);
   }
   if (tex.offset[0])
      push_vector(draft.sources[1], tex.offset, true, 0);
   if (draft.info().sources == 2)
      push(draft.sources[1], tex.lod, integers);
   push(draft.sources[1], tex.min_lod, false);

   draft.code.is_3d = is_3d(tex);
   draft.code.array = bool(tex.layer);
   draft.code.shadow = bool(tex.comparator);
   draft.code.has_offset = bool(tex.offset[0]);
   draft.code.clamps = bool(tex.min_lod);
}

void Selector::set_texture_descriptors(Draft& draft, const nir::Tex& tex)
{
   const Descriptor texture = descriptor(tex.texture);
   const Descriptor sampler = tex.sampler && draft.info().has_sampler
                                 ? descriptor(tex.sampler)
                                 : Descriptor{Source::immediate(0), texture.table};
   isa::Instruction& code = draft.code;
   code.bindless = true;
   code.table = texture.table;
   code.a1 = sampler.table != texture.table;
   uint32_t a1 = sampler.table;

   const bool a1_holds_sampler = gpu_.generation == isa::Generation::A7xx;
   const Source in_a1 = a1_holds_sampler ? sampler.entry : texture.entry;
   const Source in_instruction = a1_holds_sampler ? texture.entry : sampler.entry;
   if (in_a1.is_immediate() && in_a1.bits < indices_in_a1 && in_instruction.is_immediate() &&
       in_instruction.bits < indices_in_instruction) {
      code.a1 = code.a1 || std::max(texture.entry.bits, sampler.entry.bits) >= short_indices;
      code.sampler = code.a1 && a1_holds_sampler ? 0 : sampler.entry.bits;
      code.texture = code.a1 && !a1_holds_sampler ? 0 : texture.entry.bits;
      a1 |= in_a1.bits << a1_table_bits;
   } else {
      code.index_mode = texture.divergent || sampler.divergent ? isa::IndexMode::Nonuniform
                                                               : isa::IndexMode::Uniform;
      draft.sources[2] = e_.in_registers(std::array{texture.entry, sampler.entry});
   }
   if (code.a1)
      draft.address = e_.descriptor_register(a1);
}

/// A prefetch is a sample that the hardware issues before the program starts. It must be a plain 2D
/// sample whose coordinates are two consecutive varyings.
bool Selector::select_prefetch(nir::Value value, const nir::Tex& tex)
{
   if (prefetches_ >= gpu_.max_prefetches || !function_[e_.block()].unconditional ||
       tex.op != Op::tex || tex.dim != ImageDim::D2 || tex.layer || tex.comparator ||
       tex.offset[0] || tex.min_lod)
      return false;
   const auto is_pixel_varying = [&](const nir::Instr& load) {
      if (load.op != Op::load_interpolated_input || load.bit_size != 32)
         return false;
      const nir::Instr& i = shader_[load.source(0)];
      const nir::Instr* pair = i.op == Op::extract ? &shader_[i.source(0)] : nullptr;
      return pair && pair->op == Op::load_barycentric &&
             pair->barycentric() == nir::Barycentric::PerspPixel;
   };
   const nir::Instr& u = shader_[tex.coord[0]];
   const nir::Instr& v = shader_[tex.coord[1]];
   if (!is_pixel_varying(u) || !is_pixel_varying(v) || v.slot() != u.slot() + 1)
      return false;
   const Descriptor texture = descriptor(tex.texture);
   const Descriptor sampler = descriptor(tex.sampler);
   const auto is_short = [](Source entry) {
      return entry.is_immediate() && entry.bits <= max_prefetch_index;
   };
   if (!is_short(texture.entry) || !is_short(sampler.entry))
      return false;

   ShaderInput input{.kind = ShaderInput::Kind::Prefetch,
                     .prefetch = {.slot = static_cast<uint8_t>(u.slot()),
                                  .texture_table = texture.table,
                                  .sampler_table = sampler.table,
                                  .texture = static_cast<uint16_t>(texture.entry.bits),
                                  .sampler = static_cast<uint16_t>(sampler.entry.bits)},
                     .values = e_.new_vector(tex.shape.components, tex.shape.bit_size < 32)};
   for (const Value component : input.values)
      function_[component].block = function_.first_block();
   define(value, input.values);
   function_.inputs.push_back(std::move(input));
   ++prefetches_;
   return true;
}

void Selector::select_texture_query(nir::Value value, const nir::Tex& tex)
{
   const bool is_size = tex.op == Op::txs;
   Draft draft(!is_size ? getinfo : tex.dim == ImageDim::Buffer ? getbuf : getsize);
   draft.code.type = isa::Type::S32;
   draft.defs = e_.new_vector(4, false);
   if (draft.code.opcode == getsize) {
      draft.code.is_3d = is_3d(tex);
      draft.code.array = tex.is_array;
      const Source level =
         tex.lod ? e_.resize_integer(source(tex.lod), false) : Source::immediate(0);
      draft.sources[0] = {e_.in_register(level)};
   }
   set_texture_descriptors(draft, tex);
   e_.emit(draft);

   // The layers and the samples are in w, and the levels in z.
   const unsigned dimensions = !is_size                    ? 0
                               : tex.dim == ImageDim::Cube ? 2
                                                           : nir::num_coordinates(tex.dim);
   Sources results;
   for (unsigned i = 0; i < tex.shape.components; ++i) {
      const unsigned channel = i < dimensions ? i : tex.op == Op::query_levels ? 2 : 3;
      results.push_back(
         e_.resize_integer(e_.as_source(draft.defs[channel]), tex.shape.bit_size < 32));
   }
   define(value, std::span<const Source>(results));
}

} // namespace halfpipe::adreno
