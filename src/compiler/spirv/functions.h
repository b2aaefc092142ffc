// Functions and calls. A function that gives a value stores it through a deref, its first argument.

#pragma once

#include "compiler/spirv/context.h"

namespace halfpipe::spirv {

/// The functions of one module that have been called, and so must be read.
class Functions {
public:
   explicit Functions(Context& c);

   /// Reads a function as the shader's entry point, at the builder's cursor, and then all that it
   /// reaches.
   void read_entry_point(uint32_t id);

   /// The IR's function for one of the module's, whose body read_called() fills in.
   nir::FunctionId declare(uint32_t index);
   void read_called();

   /// The current instruction, an OpFunctionCall.
   void read_call();
   /// The current instruction, an OpReturnValue, but for the return itself.
   void read_result();

private:
   struct Entry {
      nir::FunctionId function;
      std::vector<uint32_t> callees;
   };

   void read(uint32_t index);
   void read_parameters(const Module::Function& function);
   void refuse_recursion(uint32_t root);

   Context& c_;
   std::vector<Entry> entries_; ///< By the module's index.
   std::vector<uint32_t> called_;
   uint32_t current_ = 0;
   Value result_;
};

template <typename Visit>
void for_each_parameter(const Module::Function& function, Visit visit)
{
   for (const Instruction instruction : function.parameters) {
      if (instruction.op() == spv::Op::OpFunctionParameter)
         visit(instruction);
   }
}

/// Builds the blocks of a function at the builder's cursor.
void read_body(Context& c, Functions& functions, const Module::Function& function);

} // namespace halfpipe::spirv
