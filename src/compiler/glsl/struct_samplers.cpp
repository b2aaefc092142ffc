// A buffer cannot hold a sampler, but an OpenGL uniform struct can. Such a member becomes an index
// into an array that has all the structs' samplers of its type. Unlike splitting the struct, this
// needs no change to the functions that are passed one.

#include "compiler/glsl/layout.h"
#include "compiler/glsl/link.h"
#include "util/error.h"

#include <algorithm>
#include <map>
#include <set>

namespace halfpipe::glsl {
namespace {

using spv::Decoration;
using spv::Op;

constexpr auto uniform_constant = static_cast<uint32_t>(spv::StorageClass::UniformConstant);

class Lowering {
public:
   Lowering(Editor& module, ProgramInterface& interface) : module_(module), interface_(interface) {}

   void run()
   {
      for (const Editor::Variable& variable : module_.variables()) {
         if (variable.storage == spv::StorageClass::UniformConstant && is_struct(variable.type)) {
            struct_pointers_.insert(variable.id);
            find_samplers(variable.type, {}, 1);
         }
      }
      if (arrays_.empty())
         return;

      uint_ = module_.uint_type();
      for (auto& [sampler, array] : arrays_)
         declare_array(sampler, array);
      for (const Target member : members_)
         replace_member(member);
      rewrite_accesses();
      module_.commit();
   }

private:
   struct SamplerArray {
      uint32_t length = 0;
      uint32_t variable = 0;
      uint32_t binding = 0;
   };

   bool is_struct(uint32_t type) const
   {
      return module_.opcode(module_.without_arrays(type)) == Op::OpTypeStruct;
   }

   void find_samplers(uint32_t type, Target member, uint32_t copies)
   {
      if (module_.opcode(type) == Op::OpTypeArray) {
         find_samplers(module_.definition(type)[0], member, copies * module_.array_length(type));
      } else if (module_.opcode(type) == Op::OpTypeStruct) {
         for (uint32_t i = 0; i < module_.definition(type).num_operands(); ++i)
            find_samplers(module_.definition(type)[i], {type, i}, copies);
      } else if (module_.opcode(type) == Op::OpTypeSampledImage) {
         arrays_[type].length += copies;
         if (std::ranges::find(members_, member) == members_.end())
            members_.push_back(member);
      }
   }

   void declare_array(uint32_t sampler, SamplerArray& array)
   {
      const uint32_t length = module_.declare(Op::OpConstant, {uint_, array.length});
      const uint32_t type = module_.declare(Op::OpTypeArray, {sampler, length});
      const uint32_t pointer = module_.declare(Op::OpTypePointer, {uniform_constant, type});
      array.variable = module_.declare(Op::OpVariable, {pointer, uniform_constant});
      array.binding = bind_variable(module_, {array.variable, type}, interface_);
   }

   /// `type` with uint in place of the sampler, declared before `user`.
   uint32_t as_indices(uint32_t type, Instruction user)
   {
      if (module_.opcode(type) != Op::OpTypeArray)
         return uint_;
      const uint32_t element = as_indices(module_.definition(type)[0], user);
      return module_.define(user, Op::OpTypeArray, {element, module_.definition(type)[1]});
   }

   void replace_member(Target member)
   {
      const Instruction members = module_.definition(member.id);
      const uint32_t type = members[member.member];
      module_.set_operand(members, member.member, as_indices(type, members));
      module_.remove_decoration(member, Decoration::RelaxedPrecision);
      module_.decorate(member, indexes_samplers, arrays_.at(module_.without_arrays(type)).binding);
   }

   /// What `type` points to, if it is a pointer to a uniform, or else 0.
   uint32_t uniform_pointee(uint32_t type) const
   {
      const Instruction pointer = module_.definition(type);
      return pointer.op() == Op::OpTypePointer && pointer[0] == uniform_constant ? pointer[1] : 0;
   }

   void rewrite_accesses()
   {
      for (const Instruction in : module_.code()) {
         const bool is_chain = in.op() == Op::OpAccessChain;
         const uint32_t pointee =
            is_chain || in.op() == Op::OpFunctionParameter ? uniform_pointee(in.type_id()) : 0;
         if (pointee && is_struct(pointee))
            struct_pointers_.insert(in.result_id());
         if (pointee && is_chain && struct_pointers_.contains(in[0]) &&
             arrays_.contains(module_.without_arrays(pointee)))
            rewrite_chain(in, pointee);
      }
   }

   void rewrite_chain(Instruction chain, uint32_t sampler)
   {
      if (!arrays_.contains(sampler))
         unsupported("passing a struct's whole array of samplers to a function");
      std::vector<uint32_t> path = {module_.type(Op::OpTypePointer, {uniform_constant, uint_})};
      path.insert(path.end(), chain.end() - chain.num_operands(), chain.end());
      const uint32_t pointer = module_.define(chain, Op::OpAccessChain, path);
      const uint32_t index = module_.define(chain, Op::OpLoad, {uint_, pointer});
      module_.replace(chain, Op::OpAccessChain,
                      {chain.type_id(), chain.result_id(), arrays_.at(sampler).variable, index});
   }

   Editor& module_;
   ProgramInterface& interface_;
   uint32_t uint_ = 0;
   std::map<uint32_t, SamplerArray> arrays_; ///< By the sampler's type.
   std::vector<Target> members_;
   std::set<uint32_t> struct_pointers_;
};

} // namespace

void lower_struct_samplers(Editor& module, ProgramInterface& interface)
{
   Lowering(module, interface).run();
}

} // namespace halfpipe::glsl
