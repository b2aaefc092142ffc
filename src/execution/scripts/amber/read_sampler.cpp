// SAMPLER.

#include "execution/scripts/amber/reader.h"

namespace halfpipe::scripts::amber {
namespace {

using device::AddressMode;

constexpr Keyword<device::Filter> filters[] = {{"nearest", device::Filter::Nearest},
                                               {"linear", device::Filter::Linear}};

constexpr Keyword<unsigned> axes[] = {
   {"ADDRESS_MODE_U", 0}, {"ADDRESS_MODE_V", 1}, {"ADDRESS_MODE_W", 2}};

constexpr Keyword<AddressMode> address_modes[] = {
   {"repeat", AddressMode::Repeat},
   {"mirrored_repeat", AddressMode::MirroredRepeat},
   {"clamp_to_edge", AddressMode::ClampToEdge},
   {"clamp_to_border", AddressMode::ClampToBorder},
   {"mirror_clamp_to_edge", AddressMode::MirrorClampToEdge},
};

constexpr uint32_t float_one = std::bit_cast<uint32_t>(1.0F);

constexpr Keyword<std::array<uint32_t, 4>> border_colors[] = {
   {"float_transparent_black", {0, 0, 0, 0}},
   {"float_opaque_black", {0, 0, 0, float_one}},
   {"float_opaque_white", {float_one, float_one, float_one, float_one}},
   {"int_transparent_black", {0, 0, 0, 0}},
   {"int_opaque_black", {0, 0, 0, 1}},
   {"int_opaque_white", {1, 1, 1, 1}},
};

void read_option(Scanner& in, device::Sampler& sampler)
{
   if (const std::optional<unsigned> axis = in.accept(axes)) {
      sampler.address[*axis] = in.choose("an address mode", address_modes);
   } else if (in.accept("MAG_FILTER")) {
      sampler.mag_filter = in.choose("nearest or linear", filters);
   } else if (in.accept("MIN_FILTER")) {
      sampler.min_filter = in.choose("nearest or linear", filters);
   } else if (in.accept("BORDER_COLOR")) {
      sampler.border.bits = in.choose("a border colour", border_colors);
   } else if (in.accept("MIN_LOD")) {
      sampler.min_lod = in.real();
   } else if (in.accept("MAX_LOD")) {
      sampler.max_lod = in.real();
   } else if (in.accept("COMPARE")) {
      in.choose("on or off", switches); // The shader's instruction decides.
   } else if (in.accept("COMPARE_OP")) {
      sampler.compare_op = in.choose("a comparison", compare_ops);
   } else if (in.accept("UNNORMALIZED_COORDS")) {
      sampler.unnormalized_coordinates = true;
      sampler.max_lod = 0;
   } else if (!in.accept("NORMALIZED_COORDS")) {
      in.expected("an option of SAMPLER");
   }
}

} // namespace

void read_sampler(Reader& reader)
{
   device::Sampler& sampler = reader.define(reader.script.samplers, "sampler").second;
   sampler.max_lod = 1;
   while (!reader.in.peek().empty())
      read_option(reader.in, sampler);
   if (!(sampler.min_lod <= sampler.max_lod))
      fail("MIN_LOD is above MAX_LOD");
}

} // namespace halfpipe::scripts::amber
