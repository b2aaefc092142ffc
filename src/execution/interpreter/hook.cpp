#include "execution/interpreter/hook.h"

#include "execution/interpreter/steps.h"
#include "execution/interpreter/wave.h"

namespace halfpipe::interp {

const nir::Shader& Execution::shader() const
{
   return wave_.context.shader;
}

nir::Value Execution::value() const
{
   return step_.value;
}

InvocationMask Execution::active() const
{
   return wave_.active;
}

InvocationMask Execution::helpers() const
{
   return wave_.helpers;
}

unsigned Execution::base_invocation() const
{
   return wave_.work.first;
}

const uint64_t* Execution::row(nir::Value scalar) const
{
   return wave_.registers.row(wave_.context.program.registers[scalar]);
}

uint64_t* Execution::result(unsigned component) const
{
   assert(component < step_.instr->num_components);
   return wave_.registers.row_for_write(step_.result + component, ~InvocationMask{0});
}

InvocationMask Execution::undefined(unsigned component) const
{
   return wave_.registers.undefined(step_.result + component) & wave_.active;
}

void Execution::make_undefined(unsigned invocation, unsigned component) const
{
   wave_.registers.set_undefined(step_.result + component, invocation,
                                 bit_mask(step_.instr->bit_size));
}

void execute_hook(Wave& wave, const Step& step)
{
   wave.context.options.hook->after({wave, step});
}

} // namespace halfpipe::interp
