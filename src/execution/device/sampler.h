// The texture unit. Both engines call these functions, so they agree bit for bit. Filter weights
// and levels have 8 fraction bits; the rest is as Vulkan specifies.
// Sampling takes two steps. The engine first finds a level: either the shader gives it, or it is
// level_from_gradients() plus the shader's bias. Then the engine calls sample().

#pragma once

#include "execution/device/image.h"

namespace halfpipe::device {

// These three are numbered as in Vulkan.
enum class Filter : uint8_t { Nearest, Linear };
enum class AddressMode : uint8_t {
   Repeat,
   MirroredRepeat,
   ClampToEdge,
   ClampToBorder,
   MirrorClampToEdge,
};
enum class CompareOp : uint8_t {
   Never,
   Less,
   Equal,
   LessOrEqual,
   Greater,
   NotEqual,
   GreaterOrEqual,
   Always,
};

/// Whether "a op b" holds.
template <typename T>
constexpr bool compare(CompareOp op, T a, T b)
{
   switch (op) {
   case CompareOp::Never: return false;
   case CompareOp::Less: return a < b;
   case CompareOp::Equal: return a == b;
   case CompareOp::LessOrEqual: return a <= b;
   case CompareOp::Greater: return a > b;
   case CompareOp::NotEqual: return a != b;
   case CompareOp::GreaterOrEqual: return a >= b;
   case CompareOp::Always: break;
   }
   return true;
}

struct Sampler {
   Filter mag_filter = Filter::Nearest;
   Filter min_filter = Filter::Nearest;
   Filter mip_filter = Filter::Nearest; ///< For GL's filters without mipmaps, set max_lod to 0.25.
   std::array<AddressMode, 3> address{};
   float lod_bias = 0;
   float min_lod = 0;
   float max_lod = 1000;
   CompareOp compare_op = CompareOp::Never; ///< Used by samples that have a reference.
   Texel border;                            ///< Floats or integers, as the view's format is.
   bool unnormalized_coordinates = false;
   uint8_t max_anisotropy = 1; ///< The most taps along a pixel's longer gradient.
};

using Vec3 = std::array<float, 3>;

struct Gradients {
   Vec3 dx{};
   Vec3 dy{};
};

struct SamplePoint {
   Vec3 coordinates{}; ///< A direction, for a cube. Those that the view lacks are ignored.
   int32_t layer = 0;  ///< The cube, in an array of them. Clamped to the view.
   std::array<int32_t, 3> offset{};
   std::optional<float> reference; ///< Compare depths with this one.
   Gradients gradients;            ///< Zeros if the shader gives the level.
};

/// The layer that the hardware takes for a float: toward zero, and 0 for NaN.
int32_t truncated_layer(float layer);

/// The coarse differences of the coordinates of a quad's four invocations.
Gradients quad_gradients(const std::array<Vec3, 4>& coordinates);

/// Whether the gradients, or the level that they give, can change a sample.
inline bool level_matters(const ImageView& view, const Sampler& sampler)
{
   return view.levels > 1 || sampler.min_filter != sampler.mag_filter || sampler.max_anisotropy > 1;
}

/// The level before any bias or clamp.
float level_from_gradients(const ImageView& view, const Sampler& sampler, const SamplePoint& point);

/// Adds the sampler's bias to `level`, clamps it, filters and swizzles. A comparison's result is in
/// red before the swizzle.
Texel sample(const ImageView& view, const Sampler& sampler, const SamplePoint& point, float level);

/// One channel, or four comparisons, of the 2x2 footprint at the view's first level.
Texel gather(const ImageView& view, const Sampler& sampler, const SamplePoint& point,
             unsigned channel);

/// In 256ths of a level.
struct LevelQuery {
   int32_t accessed = 0;
   int32_t unclamped = 0;
};

LevelQuery query_level(const ImageView& view, const Sampler& sampler, float level);

} // namespace halfpipe::device
