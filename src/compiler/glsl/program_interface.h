// The output of OpenGL's linker: the names by which an application sets a program's uniforms,
// resources and attributes, and the set, binding, offset or location that each was given.

#pragma once

#include "halfpipe/pipeline.h"

#include <optional>
#include <string_view>

namespace halfpipe::glsl {

constexpr uint32_t uniform_set = 0;
constexpr uint32_t sampler_set = 1;
constexpr uint32_t image_set = 2;
constexpr uint32_t storage_set = 3;

/// The buffer, in `uniform_set`, that holds the uniforms that stand outside blocks.
constexpr uint32_t default_uniform_binding = 0;

/// Attachments are numbered from 0 for the colours, and then have these two.
constexpr uint32_t depth_attachment = 8;
constexpr uint32_t stencil_attachment = 9;
/// An attachment that the shader fetches is bound in `image_set`, at this plus its number.
constexpr uint32_t first_attachment_binding = 1000;

/// The values of the uniform that chooses an equation of GL_KHR_blend_equation_advanced.
enum class BlendEquation : uint8_t {
   None,
   Multiply,
   Screen,
   Overlay,
   Darken,
   Lighten,
   ColorDodge,
   ColorBurn,
   HardLight,
   SoftLight,
   Difference,
   Exclusion,
   HslHue,
   HslSaturation,
   HslColor,
   HslLuminosity,
};
constexpr std::string_view blend_equation_uniform = "halfpipe_blend_equation";
/// A bool to set for a floating-point attachment. For any other, the source is clamped to 0 to 1.
constexpr std::string_view blend_unclamped_uniform = "halfpipe_blend_unclamped";

/// A Bool takes four bytes in a buffer. A SamplerIndex stands for a sampler inside a struct: it
/// holds the element to use of the Resource that Field::sampler_binding names.
enum class Scalar : uint8_t { Float, Int, Uint, Bool, SamplerIndex };

struct Dimension {
   uint32_t length = 0; ///< 0 if the buffer's size decides.
   uint32_t stride = 0;
};

/// A uniform, or a member of a block or struct.
struct Field {
   std::string name;
   uint32_t offset = 0;               ///< From the start of what holds it.
   std::vector<Dimension> dimensions; ///< Outermost first; none unless it is an array.
   std::vector<Field> members;        ///< Of a struct, for which the rest means nothing.
   Scalar scalar = Scalar::Float;
   uint32_t scalar_bytes = 4;
   uint32_t rows = 1;
   uint32_t columns = 1;
   uint32_t matrix_stride = 16;
   bool row_major = false;
   uint32_t sampler_binding = 0;

   /// From the start of one scalar, vector or matrix of a 32-bit type.
   uint32_t component_offset(uint32_t column, uint32_t row) const
   {
      return row_major ? row * matrix_stride + column * 4 : column * matrix_stride + row * 4;
   }
};

struct DescriptorRange {
   uint32_t set = 0;
   uint32_t binding = 0;
   uint32_t count = 1; ///< An array of arrays is flattened.
};

struct Resource {
   enum class Kind : uint8_t {
      Sampler,
      Image,
      UniformBlock,
      StorageBlock,
      AtomicCounters,
      Attachment
   };

   Kind kind = Kind::Sampler;
   DescriptorRange descriptor;
   /// The unit or binding point that the source gives the first element, if any.
   std::optional<uint32_t> gl_binding;
   /// Has the name of the variable or of the block, and a block's members. Strides in its own
   /// dimensions count descriptors.
   Field field;
   uint32_t bytes = 0;             ///< Of one block, without an array of unknown length.
   bool has_instance_name = false; ///< OpenGL then calls the members "Block.member".
   bool is_rectangle = false;      ///< Its sampler must take unnormalized coordinates.
   bool is_raw_yuv = false;        ///< Its image must give Y, U and V without converting them.
   uint32_t attachment = 0;        ///< Which one the shader fetches.
   /// The fetch must see earlier primitives of the same draw, so those that overlap run in order.
   bool is_coherent = false;
};

struct VertexInput {
   std::string name;
   uint32_t location = 0;
};

struct ProgramInterface {
   /// Those outside blocks. Each stage has its own copy, so a name may come twice.
   std::vector<Field> uniforms;
   /// The default uniform buffer as the program starts: initializers, and zeros.
   std::vector<uint8_t> default_uniforms;
   std::vector<Resource> resources;
   std::vector<VertexInput> vertex_inputs;
   /// A bit for each BlendEquation that the fragment shader can do.
   uint32_t blend_equations = 0;
   bool has_yuv_output = false; ///< The attachment must take Y, U and V without converting them.
};

/// A scalar, vector or matrix inside a Field.
struct Leaf {
   const Field* field = nullptr;
   uint32_t offset = 0; ///< From the start of what holds the outermost field.
};

/// Follows a path such as "s[1].a[2]", whose first name must be that of `field`. An array with no
/// index stands for its first element.
std::optional<Leaf> find_leaf(const Field& field, std::string_view path);

/// Every leaf, in the order of an initializer.
std::vector<Leaf> all_leaves(const Field& field);

} // namespace halfpipe::glsl
