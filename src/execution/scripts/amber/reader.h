// What the files that read the parts of AmberScript share.

#pragma once

#include "execution/scripts/amber/script.h"

namespace halfpipe::scripts::amber {

struct Reader {
   Scanner in;
   Script script;
   MemoryBudget memory;
   std::map<const PipelineSetup*, ClearValues> clear_values;

   /// Reads a name and finds what it stands for.
   template <typename T>
   T& find(Named<T>& table, std::string_view kind)
   {
      const std::string_view name = in.word(fmt::format("the name of a {}", kind));
      const auto found = table.find(name);
      if (found == table.end())
         fail("no {} is called '{}'", kind, name);
      return found->second;
   }

   /// Reads a new name and makes an entry for it.
   template <typename T>
   typename Named<T>::value_type& define(Named<T>& table, std::string_view kind)
   {
      const auto [entry, is_new] =
         table.try_emplace(std::string(in.word(fmt::format("a name for the {}", kind))));
      if (!is_new)
         fail("there is already a {} called '{}'", kind, entry->first);
      return *entry;
   }

   Buffer& buffer() { return find(script.buffers, "buffer"); }
   PipelineSetup& pipeline() { return find(script.pipelines, "pipeline"); }

   /// Moves to the next word of a block, or takes its END and returns false.
   bool more_in_block();
   /// Reads the path of a file, which starts from the script's folder.
   std::string path();
   device::Format format();
};

constexpr Keyword<device::CompareOp> compare_ops[] = {
   {"never", device::CompareOp::Never},
   {"less", device::CompareOp::Less},
   {"equal", device::CompareOp::Equal},
   {"less_or_equal", device::CompareOp::LessOrEqual},
   {"greater", device::CompareOp::Greater},
   {"not_equal", device::CompareOp::NotEqual},
   {"greater_or_equal", device::CompareOp::GreaterOrEqual},
   {"always", device::CompareOp::Always},
};

constexpr Keyword<bool> switches[] = {{"on", true}, {"off", false}};

// Each reads what follows the command's first word.
void read_shader(Reader& reader);
void read_struct(Reader& reader);
void read_buffer(Reader& reader);
void read_image(Reader& reader);
void read_sampler(Reader& reader);
void read_pipeline(Reader& reader);
void read_derived_pipeline(Reader& reader);
void read_bind(Reader& reader, PipelineSetup& pipeline);
void read_run(Reader& reader);
void read_expect(Reader& reader);

} // namespace halfpipe::scripts::amber
