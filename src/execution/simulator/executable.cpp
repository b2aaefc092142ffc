#include "execution/simulator/executable.h"

#include "adreno/isa/decode.h"
#include "adreno/isa/disassemble.h"
#include "execution/simulator/resources.h"

namespace halfpipe::sim {
namespace {

using enum Opcode;

[[noreturn]] void unknown(Opcode op)
{
   illegal("{} has no known meaning in a vertex, fragment or compute program", isa::mnemonic(op));
}

Handler flow_handler(const Instruction& in)
{
   switch (in.opcode) {
   case nop: return in.eq ? execute_stop_helpers : nullptr;
   case predt:
   case predf: return execute_predicate;
   case prede: return execute_predicate_end;
   case Opcode::kill: return execute_kill;
   case shpe: return execute_preamble_end;
   case end: return execute_end;
   case bar: return execute_barrier;
   case fence: return nullptr; // There is one memory, and it is sequentially consistent.
   default: break;
   }
   if (!is_branch(in.opcode))
      unknown(in.opcode);
   return execute_branch;
}

Handler texture_handler(Opcode op)
{
   if (is_sample(op) || is_texel_fetch(op) || is_one_of(op, getsize, getbuf, getinfo))
      return execute_texture;
   if (is_derivative(op))
      return execute_derivative;
   if (is_quad_shuffle(op))
      return execute_quad_shuffle;
   if (op == brcst_active)
      return execute_cluster_broadcast;
   if (op == rgetpos)
      return execute_sample_position;
   unknown(op);
}

Handler memory_handler(const Instruction& in)
{
   switch (in.opcode) {
   case ldg:
   case ldg_a:
   case ldl:
   case ldp:
   case ldc: return execute_load;
   case stg:
   case stg_a:
   case stl:
   case stp: return execute_store;
   case ldib_b: return in.typed ? execute_image_load : execute_load;
   case stib_b: return in.typed ? execute_image_store : execute_store;
   case resinfo_b: return execute_resource_size;
   case stc: return execute_store_constants;
   case ldc_k: return execute_copy_constants;
   case getfiberid: return execute_fiber_id;
   default: break;
   }
   if (!is_atomic(in.opcode) || atomic_of(in.opcode) == Atomic::Sub)
      unknown(in.opcode);
   return execute_atomic;
}

Handler handler_for(const Instruction& in)
{
   if (is_varying_fetch(in.opcode))
      return execute_varying_fetch;
   if (is_one_of(in.opcode, swz, gat, sct))
      return execute_permutation;
   if (in.opcode == movmsk)
      return execute_active_mask;
   switch (isa::category(in.opcode)) {
   case 0:
   case 7: return flow_handler(in);
   case 5: return texture_handler(in.opcode);
   case 6: return memory_handler(in);
   default: return execute_alu;
   }
}

bool forms_pair(const Instruction& first, const Instruction& second)
{
   const bool fine_derivative = is_one_of(first.opcode, dsxpp_1, dsypp_1) && !first.projected &&
                                second.opcode == first.opcode && second.projected;
   const bool gradients = first.opcode == samgp0 && second.opcode == samgp1;
   return (fine_derivative || gradients) && first.dst == second.dst && first.mask == second.mask;
}

} // namespace

Executable::Executable(const Program& program, Gpu gpu) : program(program), gpu(features_of(gpu))
{
   check_declarations(*this);

   std::span<const uint64_t> code = program.code;
   while (!code.empty() && code.back() == 0)
      code = code.first(code.size() - 1);
   steps.reserve(code.size());
   for (const uint64_t word : code) {
      try {
         steps.push_back(prepare(word));
      } catch (const Fault& fault) {
         blame(steps.size(), fault);
      }
   }
   check_structure(*this);
   note_neighbours();
   has_torn_loads = mark_torn_loads(steps);

   const auto has = [this](auto test) {
      return std::ranges::any_of(steps, [&](const Step& step) { return test(step.in.opcode); });
   };
   has_barrier = has([](Opcode op) { return op == bar; });
   logs_stores = has(is_texel_fetch) && has(is_visible_store);
   // The loop of a subgroup scan is left out of the declared branch stack.
   parking_places = program.branch_stack + has([](Opcode op) { return op == getlast; });
}

Step Executable::prepare(uint64_t word) const
{
   const std::optional<Instruction> decoded = isa::decode(word);
   if (!decoded)
      illegal("is no instruction");

   Step step{.in = *decoded};
   const Instruction& in = step.in;
   const Opcode op = in.opcode;
   step.execute = handler_for(in);
   if (step.execute == execute_alu)
      step.alu = plan_alu(in);
   check_instruction(in, *this);
   step.timing = timing_of(in, gpu, program.footprint);

   step.needs_fibers = !is_one_of(op, predt, predf, prede, bar);
   step.needs_helpers = has_implicit_level(op) || is_derivative(op) || is_quad_shuffle(op) ||
                        is_one_of(op, brcst_active, movmsk, bany, ball);
   const auto indexed = [](const Operand& o) { return o.kind == Operand::Kind::RelativeRegister; };
   step.indexes_registers = indexed(in.dst) || std::ranges::any_of(in.src, indexed);
   step.work = op == nop ? 0 : 1 + in.repeat;
   return step;
}

/// Settles what depends on the instructions around.
void Executable::note_neighbours()
{
   const Instruction* previous = nullptr;
   unsigned arms = 0;
   bool in_preamble = false;
   for (Step& step : steps) {
      const Opcode op = step.in.opcode;
      step.timing.completes_pair = previous && forms_pair(*previous, step.in);
      if (op != nop)
         previous = &step.in;

      arms += is_one_of(op, predt, predf);
      if (op == prede)
         step.timing.slots = std::exchange(arms, 0) == 1 ? 1 : 0;

      in_preamble = op == shps || (in_preamble && op != shpe);
      if (in_preamble) {
         for (const Access& write : step.timing.writes)
            preamble_writes.push_back(write.cell);
      }
   }
}

bool Executable::has_constant(int64_t word) const
{
   return (word >= 0 && word < 4 * int64_t{program.const_length}) ||
          (word >= ConstantFile::first_shared_word && word < ConstantFile::words);
}

const char* Executable::name() const
{
   switch (program.stage) {
   case Stage::Vertex: return program.binning ? "binning program" : "vertex program";
   case Stage::Fragment: return "fragment program";
   case Stage::Compute: break;
   }
   return "compute program";
}

std::string Executable::locate(size_t index) const
{
   const uint64_t word = program.code[index];
   const std::optional<Instruction> in = isa::decode(word);
   const std::string text = in ? isa::to_string(*in) : fmt::format("raw {:#018x}", word);
   return fmt::format("{}, instruction {} `{}`", name(), index, text);
}

void Executable::blame(size_t index, const Fault& cause) const
{
   const uint32_t line = index < program.source_lines.size() ? program.source_lines[index] : 0;
   fault(cause.cause, "{}{}: {}", locate(index), line ? fmt::format(" (source line {})", line) : "",
         cause.what());
}

} // namespace halfpipe::sim
