#include "vulkan/serialize.h"

#include "util/error.h"

#include <tuple>

namespace halfpipe::vulkan {
namespace {

/// No padding, no floats and no pointers: its bytes are its value.
template <typename T>
concept Plain = std::has_unique_object_representations_v<T> && !requires(T view) { view.data(); };

/// Binding every member by name makes one that is added to the public API an error here, rather
/// than a hole in the cache. Those not listed are Plain, and if they are ever read back, any
/// bytes must be a value of theirs.
#define MEMBERS(Type, ...)                                                                         \
   template <typename Visit>                                                                       \
   void members(Type& value, Visit& visit)                                                         \
   {                                                                                               \
      auto& [__VA_ARGS__] = value;                                                                 \
      visit(__VA_ARGS__);                                                                          \
   }

MEMBERS(halfpipe::Pipeline, stages, layout, key)
MEMBERS(StageSource, stage, spirv, entry_point, specialization, name)
MEMBERS(SpecConstant, id, bits)
MEMBERS(halfpipe::PipelineLayout, bindings, push_constant_bytes)
MEMBERS(DescriptorBinding, set, binding, type, count)
MEMBERS(PipelineKey, conventions, robust_buffer_access, multiview, sample_shading, dispatch_base,
        subgroup_size, color_attachments, broadcast_color, clamped_outputs)

MEMBERS(CompiledPipeline, gpu, programs, descriptors)
MEMBERS(DescriptorSlot, binding, table, first, stride)
MEMBERS(Register, number, half)
MEMBERS(RegisterArray, reg, length)
MEMBERS(Preload, kind, reg)
MEMBERS(Attribute, location, reg, mask)
MEMBERS(Output, kind, index, reg, mask)
MEMBERS(GeneratedVarying, kind, slot)
MEMBERS(Prefetch, slot, texture_table, sampler_table, texture, sampler, reg, mask)
MEMBERS(ConstantLoad, source, table, entry, offset, first_word, words)
MEMBERS(Program, stage, binning, is_kernel, code, footprint, wave_size, const_length, branch_stack,
        private_bytes, shared_bytes, preloads, attributes, outputs, workgroup_size, helpers,
        early_fragment_tests, per_sample, kills, writes_memory, flat_slots, generated_varyings,
        prefetches, constant_loads, immediates, constant_data, arrays, source_lines, statistics, ir,
        early_preamble, tiled_workgroup, aliased_colors)
#undef MEMBERS

/// The greatest value of each type that is read back, and that not every byte is a value of.
constexpr std::tuple greatest_values = {
   true,
   Gpu::X1_85,
   Stage::Compute,
   DescriptorType::InputAttachment,
   Preload::Kind::SampleMask,
   Output::Kind::StencilReference,
   GeneratedVarying::Kind::ViewIndex,
   ConstantLoad::Source::DriverValues,
   Program::Helpers::All,
};

/// Walks a value, and hands its pieces to the Writer or Reader that it is made of.
template <typename Stream>
struct Walker : Stream {
   template <typename... Values>
   void operator()(Values&... values)
   {
      (walk(values), ...);
   }

   template <typename T>
   void walk(T& value)
   {
      if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>) {
         this->choice(value);
      } else if constexpr (requires { members(value, *this); }) {
         members(value, *this);
      } else if constexpr (Plain<T>) {
         this->bytes(&value, sizeof value);
      } else {
         walk_range(value);
      }
   }

   template <typename Range>
   void walk_range(Range& items)
   {
      uint64_t size = items.size();
      walk(size);
      if constexpr (std::is_integral_v<typename Range::value_type>) {
         this->make_room(items, size);
         this->bytes(items.data(), size * sizeof items[0]);
      } else {
         // One at a time, so that a false size claims no more memory than the bytes can fill.
         for (size_t i = 0; i < size; ++i)
            walk(i < items.size() ? items[i] : items.emplace_back());
      }
   }
};

struct Writer {
   void bytes(const void* from, size_t count) { out.append(static_cast<const char*>(from), count); }
   void choice(auto value) { bytes(&value, sizeof value); }
   void make_room(const auto&, size_t) {}

   std::string out;
};

struct Reader {
   void bytes(void* to, size_t count)
   {
      need(count);
      rest.copy(static_cast<char*>(to), count);
      rest.remove_prefix(count);
   }

   template <typename T>
   void choice(T& value)
   {
      static_assert(sizeof value == 1);
      uint8_t byte = 0;
      bytes(&byte, 1);
      if (byte > static_cast<uint8_t>(std::get<T>(greatest_values)))
         fail("the stored pipeline has {} for a flag or a kind", byte);
      value = static_cast<T>(byte);
   }

   template <typename Range>
   void make_room(Range& items, size_t size)
   {
      need(size, sizeof items[0]);
      if constexpr (requires { items.resize(size); })
         items.resize(size);
      else if (size != items.size())
         fail("an array of {} items was stored with {}", items.size(), size);
   }

   void need(size_t count, size_t bytes_each = 1) const
   {
      if (count > rest.size() / bytes_each)
         fail("the stored pipeline ends early");
   }

   std::string_view rest;
};

template <typename T>
std::string write(const T& value)
{
   Walker<Writer> writer;
   writer(const_cast<T&>(value)); // One walk serves both directions; a Writer changes nothing.
   return std::move(writer.out);
}

} // namespace

std::string serialize(const halfpipe::Pipeline& pipeline)
{
   return write(pipeline);
}

std::string serialize(const Options& options)
{
   return write(options);
}

std::string serialize(const CompiledPipeline& pipeline)
{
   return write(pipeline);
}

CompiledPipeline deserialize(std::string_view bytes)
{
   Walker<Reader> reader = {{bytes}};
   CompiledPipeline pipeline;
   reader(pipeline);
   if (!reader.rest.empty())
      fail("{} bytes follow the stored pipeline", reader.rest.size());
   return pipeline;
}

} // namespace halfpipe::vulkan
