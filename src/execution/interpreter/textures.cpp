// Textures and storage images. This file reads the operands, and the device does the sampling.

#include "compiler/nir/arithmetic.h"
#include "compiler/nir/tex.h"
#include "execution/interpreter/addressing.h"
#include "execution/interpreter/steps.h"
#include "execution/interpreter/widths.h"

namespace halfpipe::interp {

using namespace nir;
using device::ImageView;
using device::Texel;
using device::Vec3;

namespace {

constexpr Texel undefined_texel = {.undefined = 0xf};

void set_results(const Wave& wave, const Instr& instr, BaseType base, const Texel& texel,
                 Scalar* results)
{
   for (unsigned i = 0; i < instr.num_components; ++i) {
      results[i] =
         Scalar::of(narrowed(texel.bits[i], base, instr.bit_size, wave.context.float_mode),
                    texel.undefined >> i & 1);
   }
}

/// The size in each dimension, and then `layers`.
Texel size_of(const ImageView& view, ImageDim dim, uint32_t level, uint32_t layers)
{
   const device::Extent extent = view.extent(level);
   Texel size = {{extent.width, extent.height, extent.depth}};
   size.bits[dim == ImageDim::Cube ? 2 : num_coordinates(dim)] = layers;
   return size;
}

/// An undefined coordinate cannot fault, so it only makes the result undefined.
class TextureAccess {
public:
   TextureAccess(Wave& wave, const Step& step)
      : wave_(wave), tex_(Tex::unpack(*step.instr)), texture_(wave, step, 0),
        sampler_(wave, step, 1), undefined_(wave.undefined_sources(step)),
        no_coordinates_(~wave.active)
   {
      for (const Value value : tex_.coord)
         no_coordinates_ |=
            value ? wave.registers.undefined(wave.context.program.registers[value]) : 0;
   }

   /// The type of what result() gives.
   BaseType base() const
   {
      const bool counts =
         tex_.op == Op::txs || tex_.op == Op::query_levels || tex_.op == Op::texture_samples;
      return counts ? BaseType::Uint : tex_.op == Op::lod ? BaseType::Float : tex_.base_type;
   }

   Texel result(unsigned invocation) const
   {
      const device::Descriptor* texture = texture_.descriptor(invocation);
      const device::Descriptor* sampler = sampler_.descriptor(invocation);
      if (!texture || !sampler || has_invocation(undefined_, invocation))
         return undefined_texel;
      const ImageView& view = texture->image;
      switch (tex_.op) {
      case Op::txf:
      case Op::txf_ms: return fetch(view, invocation);
      case Op::txs:
         return size_of(view, tex_.dim, integer(tex_.lod, invocation), view.array_size());
      case Op::query_levels: return {{view.levels}};
      case Op::texture_samples: return {{view ? view.image.samples : 0}};
      default: return filter(view, sampler->sampler, invocation);
      }
   }

private:
   uint64_t bits(Value value, unsigned invocation) const
   {
      return wave_.registers.bits(wave_.context.program.registers[value], invocation);
   }

   // An operand that the instruction lacks is zero.

   float real(Value value, unsigned invocation) const
   {
      if (!value)
         return 0;
      return std::bit_cast<float>(widened(bits(value, invocation), BaseType::Float,
                                          wave_.context.shader[value].bit_size,
                                          wave_.context.float_mode));
   }

   int32_t integer(Value value, unsigned invocation) const
   {
      return value ? sign_extend(bits(value, invocation), wave_.context.shader[value].bit_size) : 0;
   }

   Vec3 vector(const std::array<Value, 3>& values, unsigned invocation) const
   {
      return {real(values[0], invocation), real(values[1], invocation),
              real(values[2], invocation)};
   }

   Texel fetch(const ImageView& view, unsigned invocation) const
   {
      const auto coordinate = [&](unsigned i) {
         return static_cast<int32_t>(int64_t{integer(tex_.coord[i], invocation)} +
                                     integer(tex_.offset[i], invocation));
      };
      const device::TexelPosition position = {coordinate(0),
                                              coordinate(1),
                                              coordinate(2),
                                              integer(tex_.layer, invocation),
                                              integer(tex_.lod, invocation),
                                              integer(tex_.sample, invocation)};
      if (texture_.may_race())
         texture_.check_race(device::texel_memory(view, position), RaceDetector::Kind::Read,
                             invocation);
      return device::load_texel(view, position);
   }

   /// None if a coordinate that the differences need is undefined, or its invocation is inactive.
   std::optional<device::Gradients> gradients(unsigned invocation) const
   {
      if (tex_.op == Op::txd)
         return device::Gradients{vector(tex_.ddx, invocation), vector(tex_.ddy, invocation)};
      const unsigned quad = invocation & ~3u;
      if (no_coordinates_ >> quad & 7)
         return std::nullopt;
      return device::quad_gradients({vector(tex_.coord, quad), vector(tex_.coord, quad + 1),
                                     vector(tex_.coord, quad + 2), Vec3{}});
   }

   Texel filter(const ImageView& view, const device::Sampler& sampler, unsigned invocation) const
   {
      device::SamplePoint point = {
         .coordinates = vector(tex_.coord, invocation),
         .layer =
            tex_.layer ? device::truncated_layer(std::nearbyint(real(tex_.layer, invocation))) : 0,
         .offset = {integer(tex_.offset[0], invocation), integer(tex_.offset[1], invocation),
                    integer(tex_.offset[2], invocation)}};
      if (tex_.comparator)
         point.reference = real(tex_.comparator, invocation);
      if (tex_.op == Op::tg4)
         return device::gather(view, sampler, point, tex_.comparator ? 0 : tex_.component);

      float level = real(tex_.lod, invocation);
      bool has_level = true;
      if (tex_.op == Op::lod || (tex_.op != Op::txl && device::level_matters(view, sampler))) {
         const std::optional<device::Gradients> found = gradients(invocation);
         has_level = found.has_value();
         if (found) {
            point.gradients = *found;
            level += device::level_from_gradients(view, sampler, point);
         }
      }
      if (tex_.min_lod)
         level = std::fmax(level, real(tex_.min_lod, invocation) - sampler.lod_bias);

      Texel texel;
      if (tex_.op == Op::lod) {
         const device::LevelQuery query = device::query_level(view, sampler, level);
         texel = Texel::from_floats({query.accessed / 256.0f, query.unclamped / 256.0f});
      } else {
         texel = device::sample(view, sampler, point, level);
      }
      texel.undefined |= has_level ? 0 : 0xf;
      return texel;
   }

   const Wave& wave_;
   const Tex tex_;
   const Addressing texture_;
   const Addressing sampler_;
   InvocationMask undefined_;
   InvocationMask no_coordinates_;
};

} // namespace

void execute_texture(Wave& wave, const Step& step)
{
   const TextureAccess access(wave, step);
   const bool uniform =
      wave.has_uniform_sources(step) && !wave.context.options.detect_races &&
      (!step.instr->is(Trait::NeedsHelpers) || wave.active == device::whole_quads(wave.active));
   wave.write_each(step, uniform, [&](unsigned invocation, Scalar* results) {
      set_results(wave, *step.instr, access.base(), access.result(invocation), results);
   });
}

void execute_image_load(Wave& wave, const Step& step)
{
   const Addressing image(wave, step);
   const InvocationMask has_position = check_texel_position(wave, step);
   wave.write_each(step, false, [&](unsigned invocation, Scalar* results) {
      Texel texel = undefined_texel;
      const device::Descriptor* descriptor = image.descriptor(invocation);
      if (descriptor && has_invocation(has_position, invocation)) {
         const ImageView& view = descriptor->image;
         const device::TexelPosition position = texel_position(wave, step, view, invocation);
         if (image.may_race())
            image.check_race(device::texel_memory(view, position), RaceDetector::Kind::Read,
                             invocation);
         texel = device::load_texel(view, position);
      }
      set_results(wave, *step.instr, step.instr->base_type(), texel, results);
   });
}

void execute_image_store(Wave& wave, const Step& step)
{
   const Addressing image(wave, step);
   const Instr& store = *step.instr;
   const unsigned first = store.info().num_sources;
   const unsigned size = wave.context.shader[store.source(first)].bit_size;
   for_each_invocation(check_texel_position(wave, step) & ~wave.helpers, [&](unsigned invocation) {
      Texel texel = undefined_texel;
      for (unsigned i = 0; first + i < store.num_sources; ++i) {
         const Scalar value = wave.registers.read(step.sources[first + i], invocation);
         texel.bits[i] = widened(value.bits, store.base_type(), size, wave.context.float_mode);
         texel.undefined ^= !value.undefined << i;
      }
      const ImageView& view = image.descriptor(invocation)->image;
      const device::TexelPosition position = texel_position(wave, step, view, invocation);
      if (image.may_race())
         image.check_race(device::texel_memory(view, position), RaceDetector::Kind::Write,
                          invocation);
      device::store_texel(view, position, texel);
   });
}

void execute_image_query(Wave& wave, const Step& step)
{
   const Addressing image(wave, step);
   const Instr& query = *step.instr;
   wave.write_each(step, image.is_uniform(), [&](unsigned invocation, Scalar* results) {
      Texel texel = undefined_texel;
      if (const device::Descriptor* descriptor = image.descriptor(invocation)) {
         const ImageView& view = descriptor->image;
         if (query.op == Op::image_samples)
            texel = {{view ? view.image.samples : 0}};
         else
            texel =
               size_of(view, query.dim(), 0, view.layers / (query.dim() == ImageDim::Cube ? 6 : 1));
      }
      set_results(wave, query, BaseType::Uint, texel, results);
   });
}

} // namespace halfpipe::interp
