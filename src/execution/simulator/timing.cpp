#include "execution/simulator/timing.h"

#include "execution/simulator/faults.h"
#include "execution/simulator/opcodes.h"

namespace halfpipe::sim {
namespace {

using enum Opcode;
using Kind = Operand::Kind;

/// mad and madsh read their third source two cycles late, so that producer may sit closer.
unsigned read_cycle(const Instruction& in, unsigned source)
{
   return source == 2 && is_one_of(in.opcode, mad_f16, mad_f32, mad_s24, madsh_m16) ? 2 : 0;
}

class AccessLister {
public:
   AccessLister(const Instruction& in, unsigned footprint, Timing& timing)
      : in_(in), footprint_(footprint), timing_(timing)
   {
   }

   void list()
   {
      switch (isa::category(in_.opcode)) {
      case 0: return list_flow();
      case 5: return list_texture();
      case 6: return list_memory();
      case 7: return;
      default: return is_one_of(in_.opcode, swz, gat, sct) ? list_permutation() : list_alu();
      }
   }

private:
   Cell checked_cell(const Operand& operand, unsigned component) const
   {
      const int first = operand.value;
      const int number = first + static_cast<int>(component);
      if (first < isa::reg::first_shared) {
         if (number >= isa::reg::first_shared)
            illegal("an operand runs past the end of the register file");
         if (!in_footprint(number, operand.half, footprint_)) {
            illegal("{} lies outside the declared footprint of {} registers",
                    Cell::of(number, operand.half).name(), footprint_);
         }
      } else if (operand.is_shared()) {
         if (number >= isa::reg::end_of_shared)
            illegal("an operand runs past the end of the shared registers");
      } else if (!(first >= isa::reg::p0 && number < isa::reg::discard) &&
                 !(is_one_of(first, isa::reg::a0, isa::reg::a1) && component == 0)) {
         illegal("register number {} cannot be used here", number);
      }
      return Cell::of(number, operand.half);
   }

   void read(const Operand& operand, unsigned component, unsigned cycle)
   {
      if (operand.kind == Kind::Register)
         timing_.reads.push_back({checked_cell(operand, component), static_cast<uint8_t>(cycle)});
   }

   void write(const Operand& operand, unsigned component, unsigned cycle)
   {
      if (operand.kind == Kind::Register && operand.value != isa::reg::discard)
         timing_.writes.push_back({checked_cell(operand, component), static_cast<uint8_t>(cycle)});
   }

   void read_run(const Operand& operand, unsigned count)
   {
      for (unsigned i = 0; i < count; ++i)
         read(operand, i, 0);
   }

   void write_run(const Operand& operand, unsigned count)
   {
      for (unsigned i = 0; i < count; ++i)
         write(operand, i, 0);
   }

   void list_flow()
   {
      if (is_one_of(in_.opcode, predt, predf))
         return read_run(Operand::reg(isa::reg::p0), 1);
      read_run(in_.src[0], 1);
      read_run(in_.src[1], 1);
   }

   void list_permutation()
   {
      for (unsigned k = 0; k < (in_.opcode == swz ? 2 : 4); ++k) {
         if (in_.opcode == sct)
            read(in_.src[0], k, 0);
         else
            read(in_.src[k], 0, k);

         if (in_.opcode == gat)
            write(in_.dst, k, 3);
         else
            write(k == 0 ? in_.dst : in_.src[in_.opcode == swz ? 2 : k], 0, k);
      }
   }

   void list_alu()
   {
      if (is_relative(in_.dst) || std::ranges::any_of(in_.src, is_relative))
         timing_.reads.push_back({a0_cell});
      for (unsigned repetition = 0; repetition <= in_.repeat; ++repetition) {
         for (unsigned i = 0; i < 3; ++i)
            list_alu_source(i, repetition);
         write(in_.dst, repetition, repetition);
      }
   }

   void list_alu_source(unsigned index, unsigned repetition)
   {
      const Operand& source = in_.src[index];
      if (source.kind != Kind::Register || in_.opcode == flat_b)
         return;
      const unsigned first = source.advances ? repetition : 0;
      for (unsigned i = 0; i < (in_.opcode == bary_f ? 2 : 1); ++i) {
         read(source, first + i, repetition + read_cycle(in_, index));
         const Cell cell = timing_.reads.back().cell;
         for (const Access& earlier : timing_.writes) {
            if (earlier.cell.row() == cell.row() && earlier.cell.halves() & cell.halves())
               illegal("a repetition reads {}, which an earlier one wrote", cell.name());
         }
      }
   }

   void list_texture()
   {
      const bool per_channel =
         is_derivative(in_.opcode) || is_quad_shuffle(in_.opcode) || in_.opcode == brcst_active;
      const TextureLayout layout = texture_layout(in_);
      if (!per_channel)
         read_run(in_.src[0], layout.first_count);
      read_run(in_.src[1], in_.opcode == quad_shuffle_brcst ? 1 : layout.second_count);
      read_run(in_.src[2], 2);
      if (in_.a1)
         timing_.reads.push_back({a1_cell});
      for_each_bit(in_.mask, [&](unsigned channel) {
         if (per_channel)
            read(in_.src[0], channel, 0);
         if (in_.opcode == brcst_active)
            read(in_.dst, channel, 0);
         write(in_.dst, channel, 0);
      });
   }

   void list_memory()
   {
      const Opcode op = in_.opcode;
      const bool has_coordinates = is_one_of(op, ldib_b, stib_b) || is_buffer_atomic(op);
      read_run(in_.src[0], has_global_address(op) ? 2 : has_coordinates ? in_.dimensions : 1);
      read_run(in_.src[2], 1);
      if (in_.a1 || op == ldc_k)
         timing_.reads.push_back({a1_cell});

      if (is_atomic(op)) {
         const unsigned operands = atomic_of(op) == Atomic::CompareExchange ? 2 : 1;
         const bool in_place = is_buffer_atomic(op);
         read_run(in_.src[1], operands + in_place);
         write_run(in_.dst, in_place ? operands + 1 : 1);
      } else {
         read_run(in_.src[1], in_.count);
         write_run(in_.dst, op == resinfo_b ? 3 : op == getfiberid ? 1 : in_.count);
      }
   }

   const Instruction& in_;
   unsigned footprint_;
   Timing& timing_;
};

Pipe pipe_of(const Instruction& in, const GpuFeatures& gpu)
{
   const unsigned category = isa::category(in.opcode);
   if (category == 0 || category == 7)
      return Pipe::Flow;
   if (category >= 4)
      return Pipe::Async;
   if (!in.dst.is_shared())
      return Pipe::Alu;
   const bool scalar = gpu.scalar_alu && in.opcode != movmsk && !is_per_fiber(in.src[0]);
   return scalar ? Pipe::Scalar : Pipe::SharedMove;
}

unsigned slots_of(const Instruction& in, Pipe pipe)
{
   switch (in.opcode) {
   case swz: return pipe == Pipe::Scalar ? 0 : 2;
   case gat:
   case sct: return pipe == Pipe::Scalar ? 0 : 4;
   case jump:
   case br:
   case braa:
   case brao: return 0;
   default: break;
   }
   if (pipe == Pipe::Scalar || pipe == Pipe::Async || isa::category(in.opcode) == 7)
      return in.nops;
   return 1 + in.repeat + in.nops;
}

bool returns_through_ss(Opcode op)
{
   return isa::category(op) == 4 || is_local_atomic(op) ||
          is_one_of(op, ldl, ldlv, getfiberid, resinfo_b);
}

} // namespace

TextureLayout texture_layout(const Instruction& in)
{
   const Opcode op = in.opcode;
   if (in.vector || !(is_sample(op) || is_texel_fetch(op)))
      return {.coordinates = 1, .first_count = 1};

   TextureLayout layout;
   layout.coordinates = in.is_3d ? 3 : 2;
   layout.reference = layout.coordinates;
   layout.layer = layout.reference + in.shadow;
   layout.sample = layout.layer + in.array;
   layout.first_count = layout.sample + (op == isamm);
   if (has_gradients(op)) {
      layout.gradients = 4;
      layout.first_count = layout.gradients + 2 * layout.coordinates;
   }
   layout.level = in.has_offset ? layout.coordinates : 0;
   layout.min_level = layout.level + is_one_of(op, isaml, samb, saml);
   layout.second_count = layout.min_level + in.clamps;
   return layout;
}

Timing timing_of(const Instruction& in, const GpuFeatures& gpu, unsigned footprint)
{
   Timing timing;
   AccessLister(in, footprint, timing).list();
   timing.pipe = pipe_of(in, gpu);
   timing.slots = slots_of(in, timing.pipe);
   timing.waits_ss = in.ss;
   timing.waits_sy = in.sy;
   if (timing.pipe == Pipe::Async) {
      timing.result_needs_sy = !returns_through_ss(in.opcode);
      timing.result_needs_ss = returns_through_ss(in.opcode) || in.dst.is_shared();
   }
   timing.result_needs_ss |= timing.pipe == Pipe::SharedMove;
   timing.is_nop = in.opcode == nop;
   timing.is_barrier = is_one_of(in.opcode, bar, fence);
   return timing;
}

void add_relative_accesses(Timing& timing, const Instruction& in, int index, unsigned footprint)
{
   const auto add = [&](auto& accesses, const Operand& operand, unsigned step, unsigned cycle) {
      const int number = index + operand.value + static_cast<int>(step);
      if (operand.kind == Kind::RelativeRegister && in_footprint(number, operand.half, footprint))
         accesses.push_back({Cell::of(number, operand.half), static_cast<uint8_t>(cycle)});
   };
   for (unsigned repetition = 0; repetition <= in.repeat; ++repetition) {
      for (unsigned i = 0; i < 3; ++i) {
         add(timing.reads, in.src[i], in.src[i].advances ? repetition : 0,
             repetition + read_cycle(in, i));
      }
      // A repeated relative write counts from its last cycle.
      add(timing.writes, in.dst, repetition, in.repeat);
   }
}

} // namespace halfpipe::sim
