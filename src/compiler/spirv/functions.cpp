#include "compiler/spirv/functions.h"

#include "compiler/spirv/opencl/opencl.h"
#include "compiler/spirv/pointers.h"

namespace halfpipe::spirv {
namespace {

const Type* result_type(Context& c, const Module::Function& function)
{
   const Type& type = c.type(function.declaration.type_id());
   return type.kind == Type::Kind::Void ? nullptr : &type;
}

/// llvm-spirv leaves some of OpenCL's functions as calls. Returns false if this is not one of them.
bool read_untranslated_call(Context& c, std::string_view mangled)
{
   mangled.remove_prefix(std::min(mangled.find_first_not_of("_Z0123456789"), mangled.size()));
   return read_conversion_call(c, mangled) || read_dot_call(c, mangled);
}

} // namespace

Functions::Functions(Context& c) : c_(c), entries_(c.module.functions.size()) {}

void Functions::read_entry_point(uint32_t id)
{
   const uint32_t root = c_.module.function_index(id);
   const Module::Function& function = c_.module.functions[root];
   c_.in = function.declaration;
   if (c_.module.is_kernel()) {
      call_kernel(c_, *this, id);
   } else {
      if (result_type(c_, function) || !function.parameters.empty() || !function.num_blocks)
         fail("an entry point has a body, and neither parameters nor a result");
      current_ = root;
      entries_[root].function = c_.function = c_.shader.entry_point;
      read_body(c_, *this, function);
   }
   read_called();
   refuse_recursion(root);
}

void Functions::read_called()
{
   // Reading a function may add more functions to read.
   for (size_t i = 0; i < called_.size(); ++i)
      read(called_[i]);
}

nir::FunctionId Functions::declare(uint32_t index)
{
   if (entries_[index].function)
      return entries_[index].function;

   const Module::Function& function = c_.module.functions[index];
   const uint32_t id = function.declaration.result_id();
   if (!function.num_blocks)
      fail("the function '{}' is called, but not defined", linkage_name(c_.module, id));
   std::vector<uint8_t> sizes;
   if (result_type(c_, function))
      sizes.push_back(64);
   for_each_parameter(function, [&](Instruction parameter) {
      const Type& type = c_.type(parameter.type_id());
      c_.charge(type);
      for_each_scalar(type, [&](unsigned bit_size) { sizes.push_back(bit_size); });
   });
   if (sizes.size() > limits::parameter_scalars)
      fail("the parameters pass the limit of {} scalars", limits::parameter_scalars);

   const std::string_view name = c_.module.name(id);
   const nir::FunctionId made = c_.shader.add_function(std::string(name.substr(0, name.find('('))));
   c_.shader.functions[made].param_sizes = std::move(sizes);
   called_.push_back(index);
   return entries_[index].function = made;
}

void Functions::read(uint32_t index)
{
   const Module::Function& function = c_.module.functions[index];
   current_ = index;
   c_.function = entries_[index].function;
   c_.builder().position = {};
   c_.builder().move_to(c_.shader.functions[c_.function].first);
   read_parameters(function);
   read_body(c_, *this, function);
}

void Functions::read_parameters(const Module::Function& function)
{
   Builder& b = c_.builder();
   uint32_t next = 0;
   b.flags = {};
   result_ = {};
   if (const Type* type = result_type(c_, function)) {
      const nir::TypeId pointee = temporary_type(c_, *type);
      result_ = b.deref_cast(b.load_param(64, {.param = next++}),
                             {.type = pointee, .mode = nir::Mode::Function});
   }
   for_each_parameter(function, [&](Instruction parameter) {
      c_.begin(parameter);
      ScalarList scalars;
      for_each_scalar(c_.result_type(), [&](unsigned bit_size) {
         scalars.push_back(b.load_param(bit_size, {.param = next++}));
      });
      // Restrict holds only within the function, and would outlive its inlining.
      const Decorations decorations = decorations_of(c_.module, parameter.result_id());
      c_.define(scalars, Operand::Form::Plain,
                decorations.access & (nir::AccessFlag::Volatile | nir::AccessFlag::Coherent));
      if (decorations.is_by_value && c_.module.is_kernel()) {
         const Type& type = c_.pointee(c_.result_type());
         const Value copy = temporary(c_, type, c_.module.name(parameter.result_id()), decorations);
         copy_object(c_, copy, deref_of(c_, c_.value(parameter.result_id())), type);
         c_.define({&copy, 1}, Operand::Form::Deref);
      }
   });
}

void Functions::read_call()
{
   const uint32_t index = c_.module.function_index(c_.in[0]);
   const Module::Function& function = c_.module.functions[index];
   if (!function.num_blocks && c_.module.is_kernel() &&
       read_untranslated_call(c_, linkage_name(c_.module, c_.in[0])))
      return;
   const nir::FunctionId callee = declare(index);
   entries_[current_].callees.push_back(index);

   const Type* type = result_type(c_, function);
   ScalarList arguments;
   if (type) {
      if (type->shape != c_.result_type().shape)
         fail("the result does not have the function's type");
      const bool relaxed = decorations_of(c_.module, c_.in[0]).relaxed;
      arguments.push_back(temporary(c_, *type, "result", {.relaxed = relaxed}));
   }
   uint32_t operand = 1;
   for_each_parameter(function, [&](Instruction parameter) {
      const Type& expected = c_.type(parameter.type_id());
      c_.charge(expected);
      arguments.append(c_.scalars(c_.arg(operand++, expected)));
   });
   if (operand != c_.in.num_operands() ||
       arguments.size() != c_.shader.functions[callee].param_sizes.size())
      fail("the arguments do not match the parameters");

   c_.builder().call(arguments, {.callee = callee});
   if (type)
      c_.define(load_stable(c_, arguments[0], *type));
}

void Functions::read_result()
{
   const Type* type = result_type(c_, c_.module.functions[current_]);
   if (!type)
      fail("the function has no result");
   store(c_, result_, c_.arg(0, *type));
}

/// Repeatedly removes the functions that have no remaining caller. Any that stay are recursive.
void Functions::refuse_recursion(uint32_t root)
{
   std::vector<uint32_t> num_calls(entries_.size());
   for (const Entry& entry : entries_) {
      for (const uint32_t callee : entry.callees)
         ++num_calls[callee];
   }
   std::vector<uint32_t> uncalled(num_calls[root] == 0, root);
   while (!uncalled.empty()) {
      const Entry& entry = entries_[uncalled.back()];
      uncalled.pop_back();
      for (const uint32_t callee : entry.callees) {
         if (--num_calls[callee] == 0)
            uncalled.push_back(callee);
      }
   }
   for (uint32_t index = 0; index < entries_.size(); ++index) {
      if (num_calls[index]) {
         c_.in = c_.module.functions[index].declaration;
         fail("the function is reached by recursion, which a GPU cannot run");
      }
   }
}

} // namespace halfpipe::spirv
