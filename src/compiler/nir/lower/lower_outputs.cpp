#include "compiler/nir/lower/io.h"
#include "compiler/nir/varyings.h"
#include "util/bits.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

class OutputLowering {
public:
   OutputLowering(Shader& shader, const PipelineKey& key, BlockId last) : b(shader), key_(key)
   {
      b.move_to(last);
   }

   void store_variable(VariableId id, const IoVariable& io)
   {
      b.position = b.shader.variables[id].position;
      size_t next = 0;
      for_each_leaf(b, b.deref_var(id), [&](Value leaf) {
         b.flags = {};
         for (const Value value : b.load_deref(leaf)) {
            if (io.used[next])
               store_field(io.fields[next], value);
            ++next;
         }
      });
   }

private:
   void store_field(const ScalarField& field, Value value)
   {
      b.flags = field.relaxed ? Flag::Relaxed : Flags{};
      const OutputKind kind = field.interface.kind;
      if (kind == OutputKind::Generic &&
          output_target(b.shader.info.stage) == OutputTarget::Attachments)
         return store_color(field, value);
      if (kind == OutputKind::Generic)
         return store_varying(field, value);
      // The fragment shader reads distances as varyings. Linking drops them if it does not.
      if (kind == OutputKind::ClipDistance || kind == OutputKind::CullDistance)
         store_varying(field, value);
      if (kind != OutputKind::SampleMask || field.slot == 0)
         store(field, kind, field.slot, widen(field, value));
   }

   void store_color(const ScalarField& field, Value value)
   {
      const uint32_t location = field.slot / 4;
      if (location >= max_color_attachments)
         unsupported("colour output {}: the last is {}", location, max_color_attachments - 1);
      if (b.size_of(value) != 16)
         value = widen(field, value);
      const uint32_t wanted = key_.broadcast_color && location == 0 ? ~0U : 1U << location;
      for_each_bit(wanted & key_.color_attachments, [&](unsigned attachment) {
         store(field, OutputKind::Generic, 4 * attachment + field.slot % 4, value);
      });
   }

   void store_varying(const ScalarField& field, Value value)
   {
      const uint32_t slot = varying_slot(field);
      if (b.size_of(value) == 64) {
         store(field, OutputKind::Generic, slot, b.unpack_64_2x32_x(value));
         store(field, OutputKind::Generic, slot + 1, b.unpack_64_2x32_y(value));
         return;
      }
      if (slot / 4 < 32 && key_.clamped_outputs >> slot / 4 & 1)
         value = b.fsat(value);
      store(field, OutputKind::Generic, slot, widen(field, value));
   }

   BaseType base_type(const ScalarField& field) const
   {
      const BaseType base = b.shader.types[field.type].base;
      return base == BaseType::Bool ? BaseType::Uint : base;
   }

   Value widen(const ScalarField& field, Value value)
   {
      return b.convert(value, b.shader.types[field.type].base, {base_type(field), 32});
   }

   void store(const ScalarField& field, OutputKind kind, uint32_t slot, Value value)
   {
      const std::pair output(kind, slot);
      if (std::ranges::find(stored_, output) != stored_.end())
         fail("two outputs overlap, in component {} of location {}", slot % 4, slot / 4);
      stored_.push_back(output);
      b.store_output(value, {kind, slot, base_type(field), field.interface.invariant});
   }

   Builder b;
   const PipelineKey& key_;
   std::vector<std::pair<OutputKind, uint32_t>> stored_;
};

} // namespace

void lower_outputs(Shader& shader, const IoVariables& variables, const PipelineKey& key)
{
   const BlockId last = output_block(shader);
   if (shader[last].exit.kind != Exit::Kind::Return)
      return;

   OutputLowering lowering(shader, key, last);
   for (const VariableId id : variables.keys()) {
      if (shader.variables[id].mode == Mode::Output && !variables[id].fields.empty())
         lowering.store_variable(id, variables[id]);
   }
}

} // namespace halfpipe::nir
