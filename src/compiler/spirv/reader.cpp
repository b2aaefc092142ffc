#include "compiler/spirv/reader.h"

#include "compiler/spirv/entry_point.h"
#include "compiler/spirv/functions.h"
#include "compiler/spirv/opencl/math_library.h"
#include "compiler/spirv/pointers.h"

namespace halfpipe::spirv {
namespace {

/// An output's initializer counts even if no instruction names the variable.
void declare_initialized_outputs(Context& c, Instruction entry_point)
{
   const uint32_t name_words = entry_point.string(2).size() / sizeof(uint32_t) + 1;
   for (uint32_t i = 2 + name_words; i < entry_point.num_operands(); ++i) {
      const Instruction variable = c.module.definition(entry_point[i], spv::Op::OpVariable);
      if (variable.as<spv::StorageClass>(0) == spv::StorageClass::Output &&
          variable.num_operands() > 1)
         c.value(entry_point[i]);
   }
}

/// An address is no constant in the IR, so a variable that starts as one is stored to.
void store_initial_addresses(Context& c)
{
   for (const Instruction variable : c.module.variables) {
      c.in = variable;
      if (variable.num_operands() < 2 || c.module.definition(c.in[1]).op() != spv::Op::OpVariable)
         continue;
      const Operand& pointer = c.value(variable.result_id());
      Operand& address = c.arg(1, c.pointee(*pointer.type));
      store(c, deref_of(c, pointer), address);
   }
}

void read_shader(Context& c, std::string_view name)
{
   const Instruction entry_point = find_entry_point(c, name);
   check_capabilities(c);
   c.shader.info.is_kernel = c.module.is_kernel();
   if (c.module.is_kernel() !=
       (entry_point.as<spv::ExecutionModel>(0) == spv::ExecutionModel::Kernel))
      fail("OpenCL's memory model is for kernels, and for nothing else");
   c.default_flags = c.module.is_kernel() ? nir::Flag::Contract : nir::safe_freedoms;
   c.in = entry_point;
   read_execution_modes(c, entry_point[1]);
   declare_initialized_outputs(c, entry_point);

   c.builder().move_to(c.shader.functions[c.shader.entry_point].first);
   store_initial_addresses(c);
   c.in = entry_point;
   Functions(c).read_entry_point(entry_point[1]);
}

} // namespace

nir::Shader read(const StageSource& source, const nir::Options& options, nir::Builder::Style style)
try {
   const Module module(source.spirv);
   nir::Shader shader(source.stage, options);
   Context c(module, shader, style, source.specialization);
   MathLibrary math;
   c.math = module.is_kernel() ? &math : nullptr;
   try {
      read_shader(c, source.entry_point);
   } catch (const Error& error) {
      c.rethrow(error);
   }
   math.finish();
   return shader;
} catch (Error& error) {
   name_file(error, source);
   throw;
}

} // namespace halfpipe::spirv
