// Turns the IR's scalars into the operands that an instruction takes.
//
// Each scalar has a *home*: its place in the result of some instruction that has been written. An
// operand is then that result itself, or a shuffle, an extract or a construct that is written when
// it is first needed. A deref is likewise written only when it is used, as one access chain.

#pragma once

#include "compiler/spirv/writer/code.h"
#include "compiler/spirv/writer/value_types.h"

namespace halfpipe::spirv {

class Operands {
public:
   Operands(const nir::Shader& shader, const Origins& origins, Declarations& declarations,
            Variables& variables, ValueTypes& value_types, Code& code);

   /// Says that `value` is scalar `index` of the result `id`, or with an index of 0, all of it.
   void define(nir::Value value, uint32_t id, uint32_t type, uint32_t index = 0);
   /// The same for an extract, whose source has been defined.
   void define_extract(nir::Value extract);

   /// An id of `type` that holds these scalars. The type may be a composite, an image or a sampler.
   uint32_t operator()(uint32_t type, std::span<const nir::Value> scalars);
   uint32_t operator()(uint32_t type, nir::Value scalar);

   /// Marks `id` as NonUniform if any of these is.
   void inherit_non_uniform(uint32_t id, WordSpan operands);

private:
   struct Home {
      uint32_t id = 0;
      uint32_t type = 0;
      uint32_t index = 0;
   };
   /// Consecutive scalars of a vector that is being put together, which come from one place.
   using Run = std::span<const nir::Value>;

   bool is_declared(nir::Value value) const { return !shader_[value].block; }
   uint32_t derived(spv::Op op, uint32_t type, WordSpan operands, WordSpan parts);
   uint32_t cast(uint32_t id, uint32_t from, uint32_t to);
   uint32_t declared(uint32_t type, Run scalars);

   Home descend(Home home, uint32_t type);
   Home vector_home(nir::Value value);
   std::optional<uint32_t> find_whole(uint32_t type, Run scalars);
   uint32_t vector(uint32_t type, Run scalars);
   uint32_t common_component(Run scalars) const;
   std::optional<uint32_t> shuffle(uint32_t type, Run scalars);
   SmallVector<Run, 4> split_into_runs(uint32_t component, Run scalars);
   uint32_t aggregate(uint32_t type, Run scalars);

   uint32_t pointer(nir::Value deref);
   uint32_t index_of(const nir::Instr& step);
   bool is_non_uniform_element(const nir::Instr& root, const nir::Instr& first_step);
   nir::Value without_casts(nir::Value handle) const;
   uint32_t load_handle(nir::Value deref);
   uint32_t image(nir::Value deref);
   uint32_t sampled_image(uint32_t type, Run parts);

   const nir::Shader& shader_;
   const Origins& origins_;
   Declarations& declarations_;
   TypeTable types_;
   Variables& variables_;
   ValueTypes& value_types_;
   Code& code_;
   IdVector<nir::Value, Home> homes_;
};

} // namespace halfpipe::spirv
