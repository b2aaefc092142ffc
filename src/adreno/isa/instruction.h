// One machine instruction, taken apart. A field that an opcode does not have is left at its
// default by the decoder. The encoder ignores it too, but refuses a flag, a repeat, nops, an offset
// or a source modifier that the word has no room for.
//
// Which operand is which. `-` is an operand of kind None.
//
//                       dst        src[0]        src[1]        src[2]       src[3]
//   cat0                -          predicate     predicate                  (`neg` is the `!`)
//   brac                -          its index, an immediate
//   mov, cov, mova(1)   result     source
//   movs                result     source        the fiber: an immediate, or a0.x
//   swz                 result 0   source 0      source 1      result 1
//   gat                 results    source 0      source 1      source 2     source 3
//   sct                 result 0   sources       result 1      result 2     result 3
//   movmsk              result
//   cat2, cat3, cat4    result     the sources, in the order of the text
//   cat5                result     first source  second source index pair (unless immediate)
//   alias.tex, .mem     the name   value                                    (`count` more follow)
//   alias.rt            -          value         (`offset` is 4 * attachment + component)
//
// In category 6, src[0] says where, src[1] is the data, and src[2] is an index or a descriptor.
//
//                  dst      src[0]        src[1]  src[2]      other fields
//   ldg, ldl(w)    result   address       -       -           offset, count
//   ldp            result   address       -       -           offset, count
//   ldg.a          result   address       -       index       offset, shift, count
//   (on the 7xx, ldg.a and stg.a have no shift, and their address may be a pair of constants)
//   ldg.k          Const    address       -       -           a1, offset, count
//   ldlv           result   slot (imm.)   -       -           count
//   stg, stl(w)    -        address       value   -           offset, count
//   stp            -        address       value   -           offset, count
//   stg.a          -        address       value   index       offset, shift, count
//   stc            Const    -             value   -           a1, count
//   stsc           Const    -             -       -           offset (in words), count
//   atomic(.g)     result   address       value   -           typed, dimensions, count
//   ldib.b         result   coordinates   -       descriptor  typed, dimensions, count, offset
//   stib.b         -        coordinates   value   descriptor  typed, dimensions, count, offset
//   atomic.b       data     coordinates   = dst   descriptor  typed, dimensions, count
//   resinfo.b      result   -             -       descriptor  typed, dimensions, count
//   ldc            result   vec4 index    -       descriptor  offset (first component), count, u
//   ldc.k          -        vec4 index    -       descriptor  count (vec4s, written at a1.x)
//   shfl           result   distance      value   -
//   getfiberid     result                                     (getspid and getwid too)
//
// resbase has the operands of resinfo.b, and ray_intersection has its four in the order of the
// text.
//
// A descriptor is an immediate or a register, as `index_mode` says, and has `bindless` and `table`.

#pragma once

#include "adreno/isa/opcode.h"

#include <array>
#include <cstdint>

namespace halfpipe::isa {

/// Register numbers are 4 * index + component.
namespace reg {
constexpr int first_shared = 192; ///< r48.x; also the number of per-thread registers.
constexpr int end_of_shared = 224;
constexpr int a0 = 244;
constexpr int a1 = 245;
constexpr int p0 = 248; ///< p0.x; p0.y to p0.w follow.
constexpr int discard = 252;
} // namespace reg

/// A program is padded with zero words, which are nops, to a multiple of this many.
constexpr uint32_t code_alignment = 16;

/// U64 is only for the atomics of the 7xx, where it takes the code of U8.
enum class Type : uint8_t { F16, F32, U16, U32, S16, S32, U8, U8_32, U64 };
enum class Condition : uint8_t { Lt, Le, Gt, Ge, Eq, Ne };
enum class Round : uint8_t { Default, Even, PosInfinity, NegInfinity };
/// Where a descriptor's index is: in the instruction, or in a register.
enum class IndexMode : uint8_t { Immediate, Uniform, Nonuniform };

/// Whether values of the type live in half registers. In category 1, U8_32 does too.
constexpr bool is_half(Type type)
{
   return type == Type::F16 || type == Type::U16 || type == Type::S16 || type == Type::U8;
}

struct FloatTableEntry {
   uint32_t f32;
   uint16_t f16;
};

/// The only float immediates of categories 2 and 4.
inline constexpr std::array<FloatTableEntry, 12> float_table = {{
   {0x00000000, 0x0000}, // 0
   {0x3f000000, 0x3800}, // 0.5
   {0x3f800000, 0x3c00}, // 1
   {0x40000000, 0x4000}, // 2
   {0x402df854, 0x4170}, // e
   {0x40490fdb, 0x4248}, // pi
   {0x3ea2f983, 0x3518}, // 1 / pi
   {0x3f317218, 0x398c}, // 1 / log2(e)
   {0x3fb8aa3b, 0x3dc5}, // log2(e)
   {0x3e9a209b, 0x34d1}, // 1 / log2(10)
   {0x40549a78, 0x42a5}, // log2(10)
   {0x40800000, 0x4400}, // 4
}};

struct Operand {
   enum class Kind : uint8_t {
      None,
      Register,         ///< `value` is its number.
      Const,            ///< `value` is 4 * index + component.
      Immediate,        ///< `value` is the integer. In cat1 it is the bits; f16 and s16 have 16.
      FloatTable,       ///< `value` indexes float_table.
      RelativeRegister, ///< r<a0.x + value>
      RelativeConst,    ///< c<a0.x + value>
   };

   Kind kind = Kind::None;
   /// Always explicit, even where the text has no `h`. The first source of cat2, cat4 and cat5 sets
   /// the instruction's width, even if it is an immediate; the encoder refuses a register or a
   /// constant whose width the word cannot express. p0 and r63.x are never half results of cat2-4.
   bool half = false;
   bool neg : 1 = false;
   bool abs : 1 = false;
   bool advances : 1 = false; ///< (r): steps by one component with each repetition.
   bool last : 1 = false;     ///< (last): the register is not read again before it is written.
   bool scalar : 1 = false;   ///< up0: a predicate that the scalar ALU writes. It is read as p0.
   int32_t value = 0;

   static constexpr Operand make(Kind kind, int32_t value, bool half = false)
   {
      return {.kind = kind, .half = half, .value = value};
   }
   static constexpr Operand reg(int32_t number, bool half = false)
   {
      return make(Kind::Register, number, half);
   }
   static constexpr Operand constant(int32_t number, bool half = false)
   {
      return make(Kind::Const, number, half);
   }
   static constexpr Operand immediate(int32_t value, bool half = false)
   {
      return make(Kind::Immediate, value, half);
   }

   constexpr bool is_shared() const
   {
      return kind == Kind::Register && value >= reg::first_shared && value < reg::end_of_shared;
   }

   friend bool operator==(const Operand&, const Operand&) = default;
};

struct Instruction {
   Opcode opcode = Opcode::nop;
   uint8_t repeat = 0; ///< (rptN). For movmsk.wN, N / 32 - 1. Always 0 for swz, gat and sct.
   uint8_t nops = 0;   ///< (nopN) of cat2 and cat3, bary.f and flat.b too. Excludes `repeat`.

   Type type = Type::F32;     ///< Of the result in cat1 and cat5, and of the data in cat6.
   Type src_type = Type::F32; ///< cat1. mov and cov encode alike, and the types tell them apart.
   Round round = Round::Default;
   Condition condition = Condition::Lt;

   bool sy : 1 = false;
   bool ss : 1 = false;
   bool jp : 1 = false;
   bool eq : 1 = false;
   bool ul : 1 = false;
   bool sat : 1 = false;
   bool ei : 1 = false;
   bool eolm : 1 = false; ///< The wave makes no more accesses to local memory.
   bool eogm : 1 = false; ///< The wave runs no more of categories 5 and 6.

   bool mixed : 1 = false; ///< dp2acc, dp4acc: .mixed rather than .unsigned.
   bool high : 1 = false;  ///< dp2acc, dp4acc: .high rather than .low.

   bool is_3d : 1 = false;      ///< cat5 .3d
   bool is_1d : 1 = false;      ///< isam .1d
   bool array : 1 = false;      ///< cat5 .a
   bool shadow : 1 = false;     ///< cat5 .s
   bool has_offset : 1 = false; ///< cat5 .o
   bool clamps : 1 = false;     ///< cat5 .clp: the second source ends with a minimum level.
   bool projected : 1 = false;  ///< cat5 .p
   bool vector : 1 = false;     ///< isam .v

   bool bindless : 1 = false; ///< cat5, cat6: the descriptor is in bindless table `table`.
   bool a1 : 1 = false;       ///< Bindless cat5 uses a1.x; stc and ldg.k add it to `dst`.
   bool typed : 1 = false;    ///< cat6
   bool u : 1 = false;        ///< ldc.u
   bool rck : 1 = false;      ///< ldib.b .rck: it checks residency, and reads no texel.

   bool global : 1 = false;     ///< bar, fence: .g
   bool local : 1 = false;      ///< bar, fence: .l
   bool reads : 1 = false;      ///< bar, fence: .r
   bool writes : 1 = false;     ///< bar, fence: .w
   bool long_sleep : 1 = false; ///< sleep.l rather than .s
   bool all : 1 = false;        ///< dccln, dcinv, dcflu: .all rather than .shr

   IndexMode index_mode = IndexMode::Immediate; ///< cat5 (.s2en unless Immediate), cat6.
   uint8_t table = 0;                           ///< .baseN
   uint8_t sampler = 0;                         ///< cat5 s#N
   uint8_t texture = 0;                         ///< cat5 t#N
   uint8_t mask = 0;                            ///< cat5: components written, x at bit 0.
   uint8_t dimensions = 0;                      ///< cat6 .Nd
   uint8_t shift = 0;  ///< ldg.a, stg.a: the element is (index << shift) + offset.
   uint16_t width = 0; ///< getlast.wN, brcst.active.wN: N.
   uint16_t count = 0; ///< cat6: components moved, as the text gives it.
   int32_t offset = 0; ///< isam, cat6: the immediate offset.
   int32_t target = 0; ///< Of a branch, in words from the branch itself.

   Operand dst;
   std::array<Operand, 4> src;

   friend bool operator==(const Instruction&, const Instruction&) = default;
};

static_assert(sizeof(Instruction) <= 72);

} // namespace halfpipe::isa
