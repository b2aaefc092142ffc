// Refuses an instruction that can be encoded, but that the hardware is not known to run: operands
// outside docs/adreno/scheduling.md section 5, the errata, and what the chosen GPU lacks.

#include "execution/simulator/executable.h"

namespace halfpipe::sim {
namespace {

using enum Opcode;
using isa::Type;
using Kind = Operand::Kind;

void require(bool condition, const char* complaint)
{
   if (!condition)
      illegal("{}", complaint);
}

bool is_register_in(const Operand& operand, int first, int end)
{
   return operand.kind == Kind::Register && operand.value >= first && operand.value < end;
}

bool is_predicate(const Operand& operand)
{
   return is_register_in(operand, isa::reg::p0, isa::reg::discard);
}

bool is_address(const Operand& operand)
{
   return is_register_in(operand, isa::reg::a0, isa::reg::a1 + 1);
}

bool is_shared(const Operand& operand)
{
   return operand.is_shared();
}

const char* missing_feature(const Instruction& in, const GpuFeatures& gpu)
{
   const Opcode op = in.opcode;
   const bool buffer_access = is_one_of(op, ldib_b, stib_b);
   if (!gpu.scalar_alu && in.dst.is_shared() && isa::category(op) != 1)
      return in.u ? "ldc.u" : "scalar ALU";
   if (!gpu.scalar_alu && op == cov && in.dst.is_shared() && in.src[0].is_shared())
      return "conversion between shared registers (erratum 3)";
   if (!gpu.subgroups && (is_one_of(op, getfiberid, getlast, brcst_active) || is_quad_shuffle(op)))
      return isa::mnemonic(op);
   if (!gpu.dot_products && is_one_of(op, dp2acc, dp4acc))
      return isa::mnemonic(op);
   if (!gpu.buffer_offsets && in.vector)
      return "isam.v";
   if (!gpu.buffer_offsets && buffer_access && in.offset)
      return "immediate offset on ldib and stib";
   if (!gpu.buffers_16_bit && buffer_access && !in.typed && isa::is_half(in.type))
      return "16-bit buffer access";
   return nullptr;
}

void check_special_registers(const Instruction& in)
{
   const Opcode op = in.opcode;
   if (is_address(in.dst))
      require(is_move(op) && in.dst.half, "only a 16-bit move writes a0.x or a1.x");
   if (is_predicate(in.dst))
      require(is_comparison(op) || is_logic(op), "only cmps and the bit operations write p0");
   require(std::ranges::none_of(in.src, is_address), "a0.x and a1.x cannot be read as values");
   if (std::ranges::any_of(in.src, is_predicate))
      require(isa::category(op) == 0 || is_logic(op), "only branches and bit operations read p0");
}

void check_constants(const Instruction& in, const Executable& executable)
{
   for (const Operand& source : in.src) {
      const int last = source.value + (source.advances ? in.repeat : 0);
      if (source.kind == Kind::Const &&
          !(executable.has_constant(source.value) && executable.has_constant(last))) {
         illegal("reads past the declared const length of {}", executable.program.const_length);
      }
   }
}

void check_move(const Instruction& in)
{
   if (in.opcode == movmsk)
      return require(in.dst.is_shared(), "movmsk writes only shared registers");
   if (!is_move(in.opcode))
      return require(in.type == in.src_type, "the meaning of a converting swz is unknown");

   require(!is_relative(in.dst) || !is_relative(in.src[0]), "a move is relative on both sides");
   if (in.dst.is_shared() && is_per_fiber(in.src[0]) && in.type != in.src_type) {
      require(!is_float(in.type) && !is_float(in.src_type) && in.src_type != Type::U8,
              "this conversion fails from a per-fiber to a shared register (erratum 3)");
   }
}

void check_modifiers(const Instruction& in)
{
   const Opcode op = in.opcode;
   const bool takes_abs = reads_floats(op) || op == absneg_s;
   const bool takes_not =
      is_logic(op) || is_one_of(op, shl_b, shr_b, ashr_b, bfrev_b, clz_b, cbits_b);
   for (const Operand& source : in.src) {
      require(!source.abs || takes_abs, "this opcode takes no (abs)");
      require(!source.neg || takes_abs || takes_not, "this opcode takes no (neg)");
   }
   require(!in.ei || is_varying_fetch(op) || (is_one_of(op, add_u, add_s) && !in.sat),
           "(ei) has no known meaning here");
   if (!in.sat)
      return;
   const bool dot = is_one_of(op, dp2acc, dp4acc);
   require(!dot || in.mixed, "(sat) does not work on an unsigned dot product (erratum 6)");
   require(dot || is_one_of(op, add_u, add_s, sub_u, sub_s) ||
              (reads_floats(op) && op != cmps_f && isa::category(op) != 4),
           "(sat) does not work on this opcode");
}

void check_immediates(const Instruction& in)
{
   for (const Operand& source : in.src) {
      if (source.kind == Kind::FloatTable)
         require(reads_floats(in.opcode), "an integer opcode takes no float immediate");
      if (source.kind == Kind::Immediate) {
         require(!reads_floats(in.opcode), "a float opcode takes no integer immediate");
         require(std::abs(source.value) <= 511, "an immediate must lie in -511 to 511");
      }
   }
}

void check_arithmetic(const Instruction& in)
{
   check_modifiers(in);
   check_immediates(in);
   require(!in.repeat || !is_one_of(in.opcode, rcp, dp2acc, dp4acc), "this opcode cannot repeat");

   const unsigned category = isa::category(in.opcode);
   const auto constants = std::ranges::count_if(in.src, is_constant);
   const auto shared = std::ranges::count_if(in.src, is_shared);
   const auto immediates = std::ranges::count_if(in.src, [](const Operand& source) {
      return is_one_of(source.kind, Kind::Immediate, Kind::FloatTable);
   });
   if (in.dst.is_shared()) {
      require(category != 3 || is_select(in.opcode), "of category 3, only sel is scalar");
      require(!is_varying_fetch(in.opcode), "a varying cannot go to a shared register");
      require(std::ranges::none_of(in.src, is_per_fiber),
              "a scalar instruction takes no per-fiber source");
   }

   if (category == 2) {
      require(immediates <= 1 || in.opcode == flat_b, "category 2 takes only one immediate");
      require(constants + (in.dst.is_shared() ? 0 : shared) <= 1,
              "category 2 takes only one constant or shared source");
   } else if (category == 3) {
      require(in.dst.is_shared() || !in.src[1].is_shared(), "the second source cannot be shared");
      require(in.src[2].kind != Kind::RelativeConst || in.src[2].value != 0,
              "c<a0.x + 0> misbehaves as a third source (erratum 1)");
   } else {
      require(constants + immediates == 0, "category 4 takes no constant and no immediate");
      require(!shared || in.dst.is_shared(), "category 4 reads shared registers only into one");
   }
}

void check_varying(const Instruction& in, const Program& program)
{
   require(program.stage == Stage::Fragment, "only a fragment program has varyings");
   const Operand& slot = in.src[0];
   const auto count = static_cast<int>(slots_fetched(in));
   require(slot.kind == Kind::Immediate && slot.value >= 0 &&
              slot.value + count <= int{varying_slots},
           "a varying slot must be an immediate below 128");
   if (in.opcode == bary_f) {
      return require(in.src[1].kind == Kind::Register && !in.src[1].half,
                     "barycentrics must be in full registers");
   }
   require(!in.dst.half, "a flat varying has no half form");
   for (int i = 0; i < count; ++i)
      require(program.flat_slots[slot.value + i], "the slot is not marked flat");
}

void check_texture(const Instruction& in, Stage stage)
{
   const Opcode op = in.opcode;
   require(!in.dst.is_shared() && std::ranges::none_of(in.src, is_shared),
           "category 5 takes no shared register");
   require(!is_one_of(in.type, Type::U8, Type::U8_32), "category 5 has no 8-bit type");
   require(!in.projected || is_one_of(op, dsxpp_1, dsypp_1), "the texture unit does not project");
   require(op != samgq || stage != Stage::Vertex,
           "samgq works only in fragment and compute programs (erratum 8)");
   require(!has_gradients(op) || texture_layout(in).sample <= 4,
           "the coordinates run into the gradients");
   require(!in.clamps || is_one_of(op, sam, samb, saml) || has_gradients(op),
           "a minimum level has no known meaning here");
   require(!in.shadow || is_sample(op), "only a sample or a gather compares");
   require(op != isam || in.vector || !in.offset, "only isam.v takes an immediate offset");
   if (is_derivative(op)) {
      require(in.type == (in.src[0].half ? Type::F16 : Type::F32),
              "a derivative must have the float type of its source");
   }
}

void check_memory(const Instruction& in)
{
   const Opcode op = in.opcode;
   require(in.dst.is_shared() == in.u, "ldc.u, and no other load, writes shared registers");
   require(!in.src[0].is_shared() && !in.src[2].is_shared() &&
              (op == stc || !in.src[1].is_shared()),
           "of category 6, only the value of stc may be shared");
   require(in.type != Type::U8_32, "the meaning of type u8_32 is unknown");
   require(is_one_of(op, ldc_k, getfiberid) || (in.count >= 1 && in.count <= 4),
           "a load or a store moves 1 to 4 components");
   if (is_atomic(op)) {
      require(is_one_of(in.type, Type::U32, Type::S32), "atomics work on 32-bit integers");
      require(in.src[0].kind == Kind::Register && in.src[1].kind == Kind::Register,
              "an atomic's address and operand must be registers");
   }
   if (is_one_of(op, ldib_b, stib_b) || is_buffer_atomic(op)) {
      require(in.dimensions <= (in.typed ? 3 : 1), "too many coordinates");
      require(!in.typed || !in.offset, "an image access takes no immediate offset");
   }
}

} // namespace

void check_instruction(const Instruction& in, const Executable& executable)
{
   const Stage stage = executable.program.stage;
   if (const char* feature = missing_feature(in, executable.gpu))
      illegal("the {} has no {}", executable.gpu.name, feature);
   check_special_registers(in);
   check_constants(in, executable);
   if (is_varying_fetch(in.opcode))
      check_varying(in, executable.program);

   switch (isa::category(in.opcode)) {
   case 0:
      require(in.opcode != Opcode::kill || stage == Stage::Fragment,
              "only fragments can be killed");
      require(!in.eq || in.opcode == nop, "(eq) belongs on a nop");
      require(!in.repeat || in.opcode == nop, "of category 0, only nop repeats");
      require(in.opcode != getlast || in.width == 8, "only getlast.w8 has a known meaning");
      return require(in.opcode != shpe || (in.ss && in.sy), "shpe must carry (ss) and (sy)");
   case 1: return check_move(in);
   case 5: return check_texture(in, stage);
   case 6: return check_memory(in);
   case 7: return require(in.opcode != bar || stage == Stage::Compute, "bar needs a workgroup");
   default: return check_arithmetic(in);
   }
}

} // namespace halfpipe::sim
