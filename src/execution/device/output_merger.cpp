#include "execution/device/output_merger.h"

#include "util/bits.h"

namespace halfpipe::device {
namespace {

uint8_t apply(StencilOp op, uint8_t stored, uint8_t reference)
{
   switch (op) {
   case StencilOp::Zero: return 0;
   case StencilOp::Replace: return reference;
   case StencilOp::IncrementAndClamp: return stored + (stored != 0xff);
   case StencilOp::DecrementAndClamp: return stored - (stored != 0);
   case StencilOp::Invert: return ~stored;
   case StencilOp::IncrementAndWrap: return stored + 1;
   case StencilOp::DecrementAndWrap: return stored - 1;
   case StencilOp::Keep: break;
   }
   return stored;
}

/// The depth as the attachment would hold it. Without that rounding, a primitive that is drawn
/// twice would fail a test for equality.
float quantized(const FormatInfo& format, float depth)
{
   std::array<uint8_t, 8> bytes{};
   const Memory memory{bytes.data(), bytes.size()};
   pack(format, Texel::from_floats({depth}), memory, 1 << depth_channel);
   return unpack(format, memory).as_float(depth_channel);
}

struct Term {
   float value = 0;
   bool undefined = false;
};

Term channel_of(const Texel& texel, unsigned channel)
{
   return {texel.as_float(channel), (texel.undefined >> channel & 1) != 0};
}

Term one_minus(Term term)
{
   return {1 - term.value, term.undefined};
}

Term factor(BlendFactor which, const BlendInputs& in, unsigned c)
{
   switch (which) {
   case BlendFactor::Zero: return {0};
   case BlendFactor::One: return {1};
   case BlendFactor::SrcColor: return channel_of(in.source, c);
   case BlendFactor::OneMinusSrcColor: return one_minus(channel_of(in.source, c));
   case BlendFactor::DstColor: return channel_of(in.destination, c);
   case BlendFactor::OneMinusDstColor: return one_minus(channel_of(in.destination, c));
   case BlendFactor::SrcAlpha: return channel_of(in.source, 3);
   case BlendFactor::OneMinusSrcAlpha: return one_minus(channel_of(in.source, 3));
   case BlendFactor::DstAlpha: return channel_of(in.destination, 3);
   case BlendFactor::OneMinusDstAlpha: return one_minus(channel_of(in.destination, 3));
   case BlendFactor::ConstantColor: return channel_of(in.constant, c);
   case BlendFactor::OneMinusConstantColor: return one_minus(channel_of(in.constant, c));
   case BlendFactor::ConstantAlpha: return channel_of(in.constant, 3);
   case BlendFactor::OneMinusConstantAlpha: return one_minus(channel_of(in.constant, 3));
   case BlendFactor::Src1Color: return channel_of(in.second_source, c);
   case BlendFactor::OneMinusSrc1Color: return one_minus(channel_of(in.second_source, c));
   case BlendFactor::Src1Alpha: return channel_of(in.second_source, 3);
   case BlendFactor::OneMinusSrc1Alpha: return one_minus(channel_of(in.second_source, 3));
   case BlendFactor::SrcAlphaSaturate: break;
   }
   if (c == 3)
      return {1};
   const Term source = channel_of(in.source, 3);
   const Term room = one_minus(channel_of(in.destination, 3));
   return {std::min(source.value, room.value), source.undefined || room.undefined};
}

/// Zero times anything is zero, even if that is infinite or undefined.
Term product(Term value, Term factor)
{
   if (factor.value == 0 && !factor.undefined)
      return {};
   return {value.value * factor.value, value.undefined || factor.undefined};
}

Term blend_channel(const BlendEquation& equation, const BlendInputs& in, unsigned c)
{
   Term a = channel_of(in.source, c);
   Term b = channel_of(in.destination, c);
   if (equation.op != BlendOp::Min && equation.op != BlendOp::Max) {
      a = product(a, factor(equation.source, in, c));
      b = product(b, factor(equation.destination, in, c));
   }
   const bool undefined = a.undefined || b.undefined;
   switch (equation.op) {
   case BlendOp::Subtract: return {a.value - b.value, undefined};
   case BlendOp::ReverseSubtract: return {b.value - a.value, undefined};
   case BlendOp::Min: return {std::min(a.value, b.value), undefined};
   case BlendOp::Max: return {std::max(a.value, b.value), undefined};
   case BlendOp::Add: break;
   }
   return {a.value + b.value, undefined};
}

uint32_t apply(LogicOp op, uint32_t source, uint32_t stored)
{
   const auto row = [op](unsigned n, uint32_t bits) {
      return static_cast<unsigned>(op) >> n & 1 ? bits : 0;
   };
   return row(0, source & stored) | row(1, source & ~stored) | row(2, ~source & stored) |
          row(3, ~source & ~stored);
}

} // namespace

bool test_depth_stencil(const DepthStencilState& state, const FormatInfo& format, Memory memory,
                        const DepthStencilInput& input)
{
   Texel texel = unpack(format, memory);
   const float stored_depth = texel.as_float(depth_channel);
   if (state.bounds_test && format.has_depth &&
       (stored_depth < state.min_bound || stored_depth > state.max_bound))
      return false;

   const bool tests_depth = state.depth_test && format.has_depth;
   bool passes =
      !tests_depth || compare(state.depth_compare_op, quantized(format, input.depth), stored_depth);

   if (state.stencil_test && format.has_stencil) {
      const StencilState& face = input.front_facing ? state.front : state.back;
      const uint8_t stored = texel.bits[stencil_channel];
      const uint8_t reference = input.stencil_reference.value_or(face.reference);
      const bool stencil_passes =
         compare(face.compare_op, reference & face.compare_mask, stored & face.compare_mask);
      const StencilOp op = !stencil_passes ? face.fail : passes ? face.pass : face.depth_fail;
      texel.bits[stencil_channel] =
         (apply(op, stored, reference) & face.write_mask) | (stored & ~face.write_mask);
      if ((op == StencilOp::Zero || op == StencilOp::Replace) && face.write_mask == 0xff)
         texel.undefined = 0;
      pack(format, texel, memory, 1 << stencil_channel);
      passes &= stencil_passes;
   }

   if (passes && tests_depth && state.depth_write)
      pack(format, Texel::from_floats({input.depth}), memory, 1 << depth_channel);
   return passes;
}

Texel blend(const BlendState& state, const FormatInfo& format, BlendInputs inputs)
{
   const Encoding encoding = format.channels[0].encoding;
   if (encoding == Encoding::Unorm || encoding == Encoding::Srgb || encoding == Encoding::Snorm) {
      const float low = encoding == Encoding::Snorm ? -1 : 0;
      for (Texel* texel : {&inputs.source, &inputs.second_source, &inputs.constant}) {
         for (unsigned c = 0; c < 4; ++c)
            texel->set_float(c, std::clamp(texel->as_float(c), low, 1.0f));
      }
   }

   Texel result;
   for (unsigned c = 0; c < 4; ++c) {
      const Term term = blend_channel(c == 3 ? state.alpha : state.color, inputs, c);
      result.set_float(c, term.value);
      result.undefined |= term.undefined << c;
   }
   return result;
}

void write_with_logic_op(LogicOp op, const FormatInfo& format, const Texel& source, Memory memory,
                         unsigned mask)
{
   const Encoding encoding = format.channels[0].encoding;
   if (encoding == Encoding::Sfloat || encoding == Encoding::Ufloat || encoding == Encoding::Srgb)
      return pack(format, source, memory, mask);

   // The same fields, read as plain bits.
   FormatInfo fields = format;
   for (Channel& channel : fields.channels)
      channel.encoding = Encoding::Uint;

   std::array<uint8_t, sizeof(Texel::bits)> bytes{};
   const Memory encoded{bytes.data(), bytes.size()};
   pack(format, source, encoded);
   const Texel given = unpack(fields, encoded);
   Texel result = unpack(fields, memory);
   result.undefined |= source.undefined;
   for (unsigned c = 0; c < 4; ++c)
      result.bits[c] = apply(op, given.bits[c], result.bits[c]) & bit_mask(fields.channels[c].bits);
   pack(fields, result, memory, mask);
}

} // namespace halfpipe::device
