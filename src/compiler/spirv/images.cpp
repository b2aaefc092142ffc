// Samples, fetches, queries and storage images.

#include "compiler/nir/tex.h"
#include "compiler/spirv/built_ins.h"
#include "compiler/spirv/formulas.h"
#include "compiler/spirv/kernel.h"
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/topics.h"
#include "util/bits.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using Form = Operand::Form;
using Kind = Type::Kind;
using nir::BaseType;
using nir::ImageDim;
using nir::Values;

/// Where each of the optional image operands stands in the instruction, or 0.
struct ImageOperands {
   uint32_t bias = 0;
   uint32_t lod = 0;
   uint32_t gradients = 0;
   uint32_t offset = 0;
   uint32_t four_offsets = 0;
   uint32_t sample = 0;
   uint32_t min_lod = 0;
   std::optional<BaseType> extension;
   nir::Access access;
};

ImageOperands image_operands(const Context& c, uint32_t at)
{
   using enum spv::ImageOperandsShift;
   ImageOperands found;
   const uint32_t mask = at < c.in.num_operands() ? c.in[at++] : 0;
   for_each_bit(mask, [&](unsigned bit) {
      switch (static_cast<spv::ImageOperandsShift>(bit)) {
      case Bias: found.bias = at++; break;
      case Lod: found.lod = at++; break;
      case Grad: found.gradients = std::exchange(at, at + 2); break;
      case ConstOffset:
      case Offset: found.offset = at++; break;
      case ConstOffsets:
      case Offsets: found.four_offsets = at++; break;
      case Sample: found.sample = at++; break;
      case MinLod: found.min_lod = at++; break;
      case MakeTexelAvailable:
      case MakeTexelVisible: ++at; break;
      case NonPrivateTexel: found.access |= nir::AccessFlag::Coherent; break;
      case VolatileTexel: found.access |= nir::AccessFlag::Volatile; break;
      case SignExtend: found.extension = BaseType::Int; break;
      case ZeroExtend: found.extension = BaseType::Uint; break;
      case Nontemporal: break;
      default: fail("there is no image operand {:#x}", 1U << bit);
      }
   });
   return found;
}

/// One image instruction. What it computes for its operands keeps full precision; only the
/// instruction that gives the result may be relaxed.
class ImageReader {
public:
   ImageReader(Context& c, const Type& image, Value handle, nir::Access access)
      : c_(c), b_(c.builder()), image_(image), result_flags_(b_.flags),
        access_(access | image.image_access),
        tex_{.dim = image.image_dim(), .is_array = image.is_arrayed, .texture = handle},
        num_axes_(nir::num_coordinates(tex_.dim))
   {
      c.keep_precision();
   }

   void sample(Value sampler)
   {
      const spv::Op op = c_.in.op();
      const bool is_gather = op == OpImageGather || op == OpImageDrefGather;
      const bool compares = op == OpImageSampleDrefImplicitLod ||
                            op == OpImageSampleDrefExplicitLod || op == OpImageDrefGather ||
                            op == OpImageSampleProjDrefImplicitLod ||
                            op == OpImageSampleProjDrefExplicitLod;
      const bool projects =
         op >= OpImageSampleProjImplicitLod && op <= OpImageSampleProjDrefExplicitLod;
      const ImageOperands given = image_operands(c_, compares || is_gather ? 3 : 2);

      begin_sampling(sampler);
      const bool is_cube = tex_.dim == ImageDim::Cube;
      require(!is_gather || is_cube || tex_.dim == ImageDim::D2, "gathered from");
      require(!compares || tex_.dim != ImageDim::D3, "compared with");
      require(!projects || !(is_cube || tex_.is_array), "projected onto");
      require(!is_cube || !(given.offset || given.four_offsets), "sampled at an offset");
      if (c_.module.is_kernel() && c_.arg(1).type->scalar == Scalar::Int)
         return sample_at_integers(given);
      if (compares)
         tex_.comparator = floats(2, 1)[0];
      set_coordinates(floats(1, num_axes_ + tex_.is_array + projects), projects);
      set_level(given);
      if (given.offset)
         std::ranges::copy(offsets(given.offset), tex_.offset.begin());

      set_result(given, compares && !is_gather ? 1 : 4);
      if (is_gather)
         return gather(given);
      define(tex_.build(b_));
   }

   void query_lod(Value sampler)
   {
      c_.require_fragment_stage();
      begin_sampling(sampler);
      std::ranges::copy(floats(1, num_axes_), tex_.coord.begin());
      tex_.op = Op::lod;
      tex_.shape = {32, 2};
      define_floats(c_, tex_.build(b_));
   }

   void fetch()
   {
      const ImageOperands given = image_operands(c_, 2);
      require(tex_.dim != ImageDim::Cube, "fetched from");
      Values at = integers(1, num_axes_ + tex_.is_array);
      const Values by = given.offset ? offsets(given.offset) : Values();
      for (uint32_t i = 0; i < by.size(); ++i)
         at[i] = b_.iadd(at[i], by[i]);
      set_coordinates(at, false);
      tex_.op = image_.is_multisampled ? Op::txf_ms : Op::txf;
      if (image_.is_multisampled)
         tex_.sample = integer_or_zero(given.sample);
      else if (tex_.dim != ImageDim::Buffer)
         tex_.lod = integer_or_zero(given.lod);
      set_result(given, 4);
      define(tex_.build(b_));
   }

   void read()
   {
      const ImageOperands given = storage_operands(2);
      const auto [x, y, z, sample] = address(given.sample);
      set_result(given, 4);
      define(b_.image_load(tex_.shape, tex_.texture, x, y, z, sample,
                           {.dim = tex_.dim,
                            .is_array = tex_.is_array || is_attachment(),
                            .base_type = tex_.base_type,
                            .access = access_ | given.access}));
   }

   void write()
   {
      const ImageOperands given = storage_operands(3);
      const auto [x, y, z, sample] = address(given.sample);
      const Operand& texel = c_.arg(2);
      check_texel(*texel.type);
      b_.image_store(tex_.texture, x, y, z, sample, c_.scalars(texel),
                     {.dim = tex_.dim,
                      .is_array = tex_.is_array,
                      .base_type = base_type(*texel.type, given),
                      .access = access_ | given.access});
   }

   /// x, y, z and the sample, for the instructions of storage images.
   std::array<Value, 4> address(uint32_t sample)
   {
      if (!image_.is_storage)
         fail("the image is not a storage image");
      const Value zero = b_.imm(0);
      std::array<Value, 4> at{zero, zero, zero, zero};
      const bool has_layer = tex_.is_array && tex_.dim != ImageDim::Cube;
      std::ranges::copy(integers(1, num_axes_ + has_layer), at.begin());
      if (image_.is_multisampled)
         at[3] = integer_or_zero(sample);
      if (is_attachment()) {
         at[2] = system_value(c_, spv::BuiltIn::Layer, 0);
         for (uint32_t i = 0; i < 2; ++i)
            at[i] = b_.iadd(own_pixel(i), at[i]);
      }
      return at;
   }

   /// Not from FragCoord, whose rows may count from the other edge than the attachment's.
   Value own_pixel(uint32_t axis)
   {
      constexpr uint32_t fraction_bits = 4;
      const Value position = b_.load_frag_coord_fixed({axis});
      return b_.ushr(position, b_.imm(fraction_bits));
   }

   /// An input attachment is read at the fragment's own pixel and layer.
   bool is_attachment() const { return image_.dim == spv::Dim::SubpassData; }

   void query_size(Value lod)
   {
      const unsigned count = (tex_.dim == ImageDim::Cube ? 2 : num_axes_) + tex_.is_array;
      define_integers(
         image_.is_storage
            ? b_.image_size({32, count}, tex_.texture, {.dim = tex_.dim, .is_array = tex_.is_array})
            : query(Op::txs, count, lod));
   }

   void query_count(Op op)
   {
      const bool of_storage = image_.is_storage && op == Op::texture_samples;
      define_integers(of_storage ? Values{b_.image_samples(tex_.texture)} : query(op, 1, {}));
   }

   Value integer_or_zero(uint32_t i) { return i ? integers(i, 1)[0] : b_.imm(0); }

private:
   ImageOperands storage_operands(uint32_t at) const
   {
      const ImageOperands given = image_operands(c_, at);
      if (given.lod)
         c_.refuse("reads and writes at a chosen level of a storage image");
      return given;
   }

   /// The first `count` components of an operand, in 32 bits.
   Values leading(uint32_t i, Scalar kind, unsigned count)
   {
      const Scalars given = c_.arg(i, kind, 0);
      if (given.size() < count)
         fail("%{} must have {} components", c_.in[i], count);
      Values widened;
      for (const Value value : given.first(count))
         widened.push_back(kind == Scalar::Float ? b_.f2f(value, 32) : b_.i2i(value, 32));
      return widened;
   }
   Values floats(uint32_t i, unsigned count) { return leading(i, Scalar::Float, count); }
   Values integers(uint32_t i, unsigned count) { return leading(i, Scalar::Int, count); }
   Values offsets(uint32_t i) { return integers(i, num_axes_); }

   static void require(bool is_possible, const char* use)
   {
      if (!is_possible)
         fail("this kind of image cannot be {}", use);
   }

   void begin_sampling(Value sampler)
   {
      require(!image_.is_multisampled && image_.dim != spv::Dim::Buffer &&
                 image_.dim != spv::Dim::SubpassData,
              "sampled");
      tex_.sampler = sampler;
   }

   void set_coordinates(Values given, bool projects)
   {
      if (projects) {
         const Value scale = b_.frcp(given.back());
         for (uint32_t i = 0; i < num_axes_; ++i)
            given[i] = b_.fmul(given[i], scale);
         if (tex_.comparator)
            tex_.comparator = b_.fmul(tex_.comparator, scale);
      }
      std::copy_n(given.begin(), num_axes_, tex_.coord.begin());
      if (tex_.is_array)
         tex_.layer = given[num_axes_];
   }

   void set_level(const ImageOperands& given)
   {
      if (given.gradients) {
         tex_.op = Op::txd;
         std::ranges::copy(floats(given.gradients, num_axes_), tex_.ddx.begin());
         std::ranges::copy(floats(given.gradients + 1, num_axes_), tex_.ddy.begin());
      } else if (given.lod || c_.shader.info.stage != Stage::Fragment) {
         tex_.op = Op::txl;
         tex_.lod = given.lod ? floats(given.lod, 1)[0] : b_.imm_float(0);
      } else if (given.bias) {
         tex_.op = Op::txb;
         tex_.lod = floats(given.bias, 1)[0];
      }
      if (given.min_lod)
         tex_.min_lod = floats(given.min_lod, 1)[0];
   }

   /// OpenCL requires nearest texels and coordinates that are not normalized. Only what happens
   /// outside the image is left for the sampler to say.
   void sample_at_integers(const ImageOperands& given)
   {
      Values at = integers(1, num_axes_ + tex_.is_array);
      const nir::VariableId sampler = c_.shader.root_variable(tex_.sampler);
      const bool stays_inside =
         sampler && !tex_.is_array && c_.shader.variables[sampler].set == constant_sampler_set &&
         KernelSampler::at_binding(c_.shader.variables[sampler].binding).addressing ==
            KernelSampler::Addressing::None;
      if (stays_inside) {
         tex_.sampler = {};
      } else {
         for (Value& coordinate : at)
            coordinate = b_.i2f32(coordinate);
      }
      set_coordinates(at, false);
      tex_.op = stays_inside ? Op::txf : Op::txl;
      tex_.lod = b_.imm(0);
      set_result(given, 4);
      define(tex_.build(b_));
   }

   void gather(const ImageOperands& given)
   {
      if (given.lod || given.bias || given.gradients)
         c_.refuse("gathers from a chosen level");
      tex_.op = Op::tg4;
      tex_.lod = {};
      if (!tex_.comparator) {
         const uint64_t component = c_.constant(c_.in[2]);
         if (component > 3)
            fail("a texel has no component {}", component);
         tex_.component = component;
      }
      if (!given.four_offsets)
         return define(tex_.build(b_));

      const Operand& table = c_.arg(given.four_offsets);
      if (table.type->kind != Kind::Array || table.type->length != 4 ||
          table.type->element->scalar != Scalar::Int || table.type->num_scalars != 8)
         fail("%{} must be four pairs of integers", c_.in[given.four_offsets]);
      // The texel at an offset is the last of the four that a gather there gives.
      Values texels;
      for (size_t i = 0; i < 8; i += 2) {
         tex_.offset = {b_.i2i(table.scalars[i], 32), b_.i2i(table.scalars[i + 1], 32)};
         texels.push_back(tex_.build(b_)[3]);
      }
      define(texels);
   }

   Values query(Op op, unsigned count, Value lod) const
   {
      return nir::Tex{.op = op,
                      .dim = tex_.dim,
                      .is_array = tex_.is_array,
                      .base_type = BaseType::Int,
                      .shape = {32, count},
                      .texture = tex_.texture,
                      .lod = lod}
         .build(b_);
   }

   static void check_texel(const Type& type)
   {
      if (!type.is_scalar_or_vector() || type.num_scalars > 4 ||
          (type.bit_size != 16 && type.bit_size != 32))
         fail("a texel is up to four numbers of 16 or 32 bits");
   }

   BaseType base_type(const Type& texel, const ImageOperands& given) const
   {
      if (texel.scalar == Scalar::Float)
         return BaseType::Float;
      const Type& declared = image_.element->scalar == Scalar::Int ? *image_.element : texel;
      return given.extension.value_or(declared.base_type());
   }

   void set_result(const ImageOperands& given, unsigned components)
   {
      const Type& type = c_.result_type();
      check_texel(type);
      tex_.base_type = base_type(type, given);
      tex_.shape = {type.bit_size, components};
      b_.flags = result_flags_;
   }

   void define(Values texel)
   {
      texel.resize(c_.result_type().num_scalars, texel[0]);
      c_.define(texel);
   }

   void define_integers(Values values)
   {
      for (Value& value : values)
         value = b_.u2u(value, c_.result_type(Scalar::Int).bit_size);
      c_.define(values);
   }

   Context& c_;
   Builder& b_;
   const Type& image_;
   const nir::Flags result_flags_;
   const nir::Access access_;
   nir::Tex tex_;
   const unsigned num_axes_;
};

const Operand& handle_arg(Context& c, uint32_t i, Kind kind)
{
   const Operand& operand = c.arg(i);
   if (operand.type->kind != kind) {
      fail("%{} is not {}", c.in[i],
           kind == Kind::Image     ? "an image"
           : kind == Kind::Sampler ? "a sampler"
                                   : "a sampled image");
   }
   return operand;
}

/// glslang gives a sampled image to some instructions that take only its image.
ImageReader image_arg(Context& c)
{
   const Operand& operand = c.arg(0);
   const bool is_combined = operand.type->kind == Kind::SampledImage;
   const Type& image = is_combined ? *operand.type->element : *handle_arg(c, 0, Kind::Image).type;
   return {c, image, handle_of(c, operand), operand.access};
}

Value sampler_arg(Context& c)
{
   return handle_of(c, handle_arg(c, 0, Kind::SampledImage), 1);
}

void read_combination(Context& c)
{
   const Operand& image = c.arg(0);
   if (c.result_type().kind != Kind::SampledImage ||
       (image.type->kind != Kind::Image && image.type->kind != Kind::SampledImage))
      fail("the result must be a sampled image of %{}", c.in[0]);
   const Operand& sampler =
      c.arg(1).type->kind == Kind::SampledImage ? c.arg(1) : handle_arg(c, 1, Kind::Sampler);
   const std::array handles{handle_of(c, image),
                            handle_of(c, sampler, sampler.type->num_scalars - 1)};
   c.define(handles, Form::Deref);
}

void read_image_of(Context& c)
{
   if (c.result_type().kind != Kind::Image)
      fail("the result must be an image");
   ScalarList parts{handle_of(c, handle_arg(c, 0, Kind::SampledImage))};
   parts.resize(c.result_type().num_scalars, c.undef(64));
   c.define(parts, Form::Deref);
}

void read_channel_query(Context& c, Op word)
{
   c.require_kernel();
   c.define(c.builder().alu(word, handle_arg(c, 0, Kind::Image).scalars[1]));
}

} // namespace

void read_image_operation(Context& c)
{
   switch (c.in.op()) {
   case OpSampledImage: return read_combination(c);
   case OpImage: return read_image_of(c);
   case OpImageSampleImplicitLod:
   case OpImageSampleExplicitLod:
   case OpImageSampleDrefImplicitLod:
   case OpImageSampleDrefExplicitLod:
   case OpImageSampleProjImplicitLod:
   case OpImageSampleProjExplicitLod:
   case OpImageSampleProjDrefImplicitLod:
   case OpImageSampleProjDrefExplicitLod:
   case OpImageGather:
   case OpImageDrefGather: return image_arg(c).sample(sampler_arg(c));
   case OpImageQueryLod: return image_arg(c).query_lod(sampler_arg(c));
   case OpImageFetch: return image_arg(c).fetch();
   case OpImageRead: return image_arg(c).read();
   case OpImageWrite: return image_arg(c).write();
   case OpImageQuerySize: return image_arg(c).query_size({});
   case OpImageQuerySizeLod: {
      ImageReader image = image_arg(c);
      return image.query_size(image.integer_or_zero(1));
   }
   case OpImageQueryOrder: return read_channel_query(c, Op::unpack_64_2x32_x);
   case OpImageQueryFormat: return read_channel_query(c, Op::unpack_64_2x32_y);
   case OpImageQueryLevels: return image_arg(c).query_count(Op::query_levels);
   case OpImageQuerySamples: return image_arg(c).query_count(Op::texture_samples);
   default: c.refuse_opcode();
   }
}

void read_texel_pointer(Context& c)
{
   const Operand image = load(c, c.arg(0));
   if (image.type->kind != Kind::Image)
      fail("%{} does not point to an image", c.in[0]);
   c.pointee(c.result_type());
   ScalarList parts{handle_of(c, image)};
   parts.append(ImageReader(c, *image.type, parts[0], {}).address(2));
   c.define(Operand{.scalars = c.keep(parts),
                    .detail = image.type->id,
                    .form = Form::Texel,
                    .access = image.access});
}

} // namespace halfpipe::spirv
