#include "pipeline/library/c_result.h"

#include "pipeline/library/c_fields.h"

#include <memory>

namespace halfpipe::library {
namespace {

static_assert(HALFPIPE_DYNAMIC_BUFFER_TABLE == dynamic_buffer_table);

/// Copies a C++ value to its counterpart in C. Lists of numbers and strings are not copied but
/// pointed to, so the value must live as long as the copy.
class ToC {
public:
   explicit ToC(Arena& arena) : arena_(arena) {}

   template <typename Cpp, typename C>
   void operator()(const Cpp& from, C& to) const
   {
      if constexpr (std::is_pointer_v<C>) {
         to = copy_of<std::remove_cvref_t<decltype(*to)>>(std::span(&from, 1));
      } else if constexpr (pipeline::HasFields<Cpp>) {
         for_each_field_pair(from, to, *this);
      } else {
         static_assert(std::is_enum_v<Cpp> || std::is_same_v<Cpp, C>);
         to = static_cast<C>(from);
      }
   }

   template <typename Cpp, typename C>
   void operator()(const std::vector<Cpp>& from, const C*& to, size_t& count) const
   {
      if constexpr (std::is_same_v<Cpp, C>)
         to = from.data();
      else
         to = copy_of<C>(from);
      count = from.size();
   }

   template <typename Cpp, typename C, size_t size>
   void operator()(const std::array<Cpp, size>& from, C (&to)[size]) const
   {
      for (size_t i = 0; i < size; ++i)
         (*this)(from[i], to[i]);
   }

   template <size_t size>
   void operator()(const std::bitset<size>& from, uint32_t (&to)[size / 32]) const
   {
      for (size_t i = 0; i < size; ++i)
         to[i / 32] |= uint32_t{from[i]} << i % 32;
   }

   void operator()(const std::string& from, const char*& to) const { to = from.c_str(); }

   template <typename C, typename List>
   C* copy_of(const List& list) const
   {
      C* const copies = arena_.allocate_array<C>(list.size());
      for (size_t i = 0; i < list.size(); ++i)
         (*this)(list[i], *std::construct_at(&copies[i]));
      return copies;
   }

private:
   Arena& arena_;
};

void fill(halfpipe_result& result, CompiledPipeline from)
{
   const CompiledPipeline& compiled = result.compiled.emplace(std::move(from));
   const ToC to_c(result.arena);
   const std::span programs(to_c.copy_of<halfpipe_program>(compiled.programs),
                            compiled.programs.size());
   for (halfpipe_program& program : programs)
      to_c(compiled.gpu, program.gpu);
   result.programs = programs;
   result.descriptors = {to_c.copy_of<halfpipe_descriptor_slot>(compiled.descriptors),
                         compiled.descriptors.size()};
}

void fill(halfpipe_result& result, const PipelineLayout& layout)
{
   result.layout = {ToC(result.arena).copy_of<halfpipe_binding>(layout.bindings),
                    layout.bindings.size(), layout.push_constant_bytes};
}

void fill(halfpipe_result& result, OptimizedModule from)
{
   const OptimizedModule& optimized = result.optimized = std::move(from);
   for (const std::string& feature : optimized.features)
      result.features.push_back(feature.c_str());
   result.module = {optimized.spirv.data(), optimized.spirv.size(),
                    static_cast<uint8_t>(optimized.precision_class), result.features.data(),
                    result.features.size()};
}

void fill(halfpipe_result& result, Bytes bytes)
{
   result.bytes = std::move(bytes);
}

template <typename T>
halfpipe_result* make_result(Result<T>& from) noexcept
try {
   if (from.out_of_memory)
      return nullptr;
   auto result = std::make_unique<halfpipe_result>();
   if (from.value)
      fill(*result, std::move(*from.value));
   else
      result->status = from.diagnostics[0].unsupported ? HALFPIPE_UNSUPPORTED : HALFPIPE_FAILED;

   result->cpp_diagnostics = std::move(from.diagnostics);
   for (const Diagnostic& each : result->cpp_diagnostics)
      result->diagnostics.push_back({each.file.c_str(), each.line, each.message.c_str()});
   return result.release();
} catch (const std::bad_alloc&) {
   return nullptr;
}

} // namespace

halfpipe_result* to_c(Result<CompiledPipeline> result) noexcept
{
   return make_result(result);
}

halfpipe_result* to_c(Result<PipelineLayout> result) noexcept
{
   return make_result(result);
}

halfpipe_result* to_c(Result<OptimizedModule> result) noexcept
{
   return make_result(result);
}

halfpipe_result* to_c(Result<Bytes> result) noexcept
{
   return make_result(result);
}

} // namespace halfpipe::library
