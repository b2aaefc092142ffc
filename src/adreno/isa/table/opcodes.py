"""Every mnemonic: its number, the form that lays it out (forms.py), and the facts about it."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Opcode:
    """The columns from `sources` on are explained in opcode_info.h."""

    mnemonic: str
    number: int
    category: int
    form: str
    sources: int = 0
    modifiers: str = "None"
    wait: str = "None"
    since: str = "A6xx"
    float_immediates: bool = False
    takes_sat: bool = False
    commutative: bool = False
    writes_predicate: bool = False
    late_third_source: bool = False
    has_target: bool = False
    has_sampler: bool = False
    has_texture: bool = False
    needs_helpers: bool = False
    atomic: bool = False

    @property
    def name(self) -> str:
        return self.mnemonic.replace(".", "_")


OPCODES: dict[str, Opcode] = {}


def define(category: int, form: str, entries: str, **facts: Any) -> None:
    """Adds the opcodes of `entries`, which reads "mnemonic number, mnemonic number"."""
    for entry in entries.split(","):
        mnemonic, number = entry.split()
        assert mnemonic not in OPCODES, mnemonic
        OPCODES[mnemonic] = Opcode(mnemonic, int(number), category, form, **facts)


def mark(mnemonics: str, **facts: Any) -> None:
    for mnemonic in mnemonics.split():
        OPCODES[mnemonic] = replace(OPCODES[mnemonic], **facts)


def prefixed(prefix: str, entries: str) -> str:
    return ",".join(prefix + entry.strip() for entry in entries.split(","))


# Category 0: control flow.
define(0, "flow", "nop 0, ret 4, end 6, emit 7, cut 8, chmask 9, chsh 10, flow_rev 11, shpe 24,"
       "predt 29, predf 30, prede 31")
define(0, "jump", "jump 2, call 3, bkt 16, getone 21, shps 23", has_target=True)
define(0, "getlast", "getlast 20", has_target=True)
define(0, "kill", "kill 5", sources=1)
define(0, "branch1", "br 0, bany 4, ball 5", sources=1, has_target=True)
define(0, "branch2", "brao 1, braa 2", sources=2, has_target=True, commutative=True)
define(0, "brac", "brac 3", sources=1, has_target=True)

# Category 1: moves and conversions. The decoder takes the first spelling that fits.
define(1, "movs", "movs 0", sources=2)
define(1, "mova", "mova 0", sources=1)
define(1, "mova1", "mova1 0", sources=1)
define(1, "move", "mov 0, cov 0", sources=1)
define(1, "swz", "swz 0", sources=2)
define(1, "gat", "gat 1", sources=4)
define(1, "sct", "sct 2", sources=1)
define(1, "movmsk", "movmsk 3")

# Category 2: one or two sources.
FLOAT: dict[str, Any] = {"modifiers": "Float", "float_immediates": True, "takes_sat": True}
INTEGER: dict[str, Any] = {"takes_sat": True}
BITWISE: dict[str, Any] = {"modifiers": "Bitwise", "takes_sat": True}

define(2, "unary", "sign.f 4, absneg.f 6, floor.f 9, ceil.f 10, rndne.f 11, rndaz.f 12,"
       "trunc.f 13", sources=1, **FLOAT)
define(2, "unary", "absneg.s 26", sources=1, modifiers="Integer", **INTEGER)
define(2, "unary", "clz.s 52, setrm 60", sources=1, **INTEGER)
define(2, "unary", "not.b 30, bfrev.b 51, clz.b 53, cbits.b 61", sources=1, **BITWISE)
define(2, "binary", "add.f 0, min.f 1, max.f 2, mul.f 3", sources=2, **FLOAT)
define(2, "binary", "add.u 16, add.s 17, sub.u 18, sub.s 19, min.u 22, min.s 23, max.u 24,"
       "max.s 25, mul.u24 48, mul.s24 49, mull.u 50, shb 62, msad 63", sources=2, **INTEGER)
define(2, "binary", "and.b 28, or.b 29, xor.b 31, shl.b 54, shr.b 55, ashr.b 56, mgen.b 58,"
       "getbit.b 59", sources=2, **BITWISE)
define(2, "compare", "cmps.f 5, cmpv.f 7", sources=2, **FLOAT)
define(2, "compare", "cmps.u 20, cmps.s 21, cmpv.u 33, cmpv.s 34", sources=2, **INTEGER)
define(2, "bary", "bary.f 57", sources=2, modifiers="Float")
define(2, "flat", "flat.b 57", sources=2)
mark("setrm shb msad", float_immediates=True)
mark("add.f min.f max.f mul.f add.u add.s min.u min.s max.u max.s mul.u24 mul.s24 mull.u and.b "
     "or.b xor.b", commutative=True)
mark("cmps.f cmps.u cmps.s and.b or.b xor.b not.b getbit.b", writes_predicate=True)

# Category 3: three sources.
define(3, "ternary16", "mad.u16 0, mad.s16 2, mad.f16 6, sel.b16 8, sel.s16 10, sel.f16 12,"
       "sad.s16 14", sources=3, takes_sat=True)
define(3, "ternary32", "madsh.u16 1, madsh.m16 3, mad.u24 4, mad.s24 5, mad.f32 7, sel.b32 9,"
       "sel.s32 11, sel.f32 13, sad.s32 15", sources=3, takes_sat=True)
define(3, "shift_mask", "shrm 8, shlm 9, shrg 10, shlg 11, andg 12", sources=3)
define(3, "dp2acc", "dp2acc 13", sources=3, takes_sat=True)
define(3, "dp4acc", "dp4acc 13", sources=3, takes_sat=True)
define(3, "wmm", "wmm 14", sources=3)
define(3, "wmm_accu", "wmm.accu 14", sources=3)
mark("mad.f16 mad.f32 sel.f16 sel.f32", modifiers="Float")
mark("sel.b16 sel.b32 sel.s16 sel.s32 sel.f16 sel.f32", takes_sat=False)
mark("mad.u16 mad.s16 mad.f16 mad.u24 mad.s24 mad.f32", commutative=True, late_third_source=True)
mark("madsh.u16 madsh.m16", late_third_source=True)

# Category 4: special functions.
define(4, "special", "rcp 0, rsq 1, log2 2, exp2 3, sin 4, cos 5, sqrt 6, hrsq 9, hlog2 10,"
       "hexp2 11", sources=1, modifiers="Float", wait="Ss")

# Category 5: textures, and work across lanes.
TEXTURE: dict[str, Any] = {"has_texture": True, "wait": "Sy"}
SAMPLE: dict[str, Any] = {"has_sampler": True, **TEXTURE}

define(5, "isam", "isam 0", sources=1, **SAMPLE)
define(5, "texture1", "isamm 2, sam 3, samgq 6, getlod 7, gather4r 16, gather4g 17, gather4b 18,"
       "gather4a 19, samgp0 20, samgp1 21, samgp2 22, samgp3 23", sources=1, **SAMPLE)
define(5, "texture2", "isaml 1, samb 4, saml 5, conv 8, convm 9", sources=2, **SAMPLE)
define(5, "texture1", "getsize 10, getpos 12", sources=1, **TEXTURE)
define(5, "texture0", "getbuf 11, getinfo 13", **TEXTURE)
define(5, "texture1", "dsx 14, dsy 15, rgetpos 26", sources=1, wait="Sy")
define(5, "texture0", "rgetinfo 27", wait="Sy")
define(5, "fine_derivative", "dsxpp.1 24, dsypp.1 25", sources=1, wait="Sy")
define(5, "tcinv", "tcinv 28", wait="Sy")
define(5, "brcst_active", "brcst.active 31", sources=1, wait="Sy")
define(5, "quad_broadcast", "quad_shuffle.brcst 0", sources=2, wait="Sy")
define(5, "quad_swap", prefixed("quad_shuffle.", "horiz 1, vert 2, diag 3"), sources=1, wait="Sy")
mark("sam samb getlod dsx dsy dsxpp.1 dsypp.1 brcst.active quad_shuffle.brcst quad_shuffle.horiz "
     "quad_shuffle.vert quad_shuffle.diag movmsk bany ball", needs_helpers=True)

# Category 6: memory.
ATOMICS = "add 16, sub 17, xchg 18, cmpxchg 21, min 22, max 23, and 24, or 25, xor 26"
COUNTERS = ", inc 19, dec 20"

define(6, "ldg", "ldg 0", sources=1, wait="Sy")
define(6, "ldg_a", "ldg.a 0", sources=2, wait="Sy")
define(6, "ldg_k", "ldg.k 0", sources=1, wait="Sy")
define(6, "stg", "stg 3", sources=2)
define(6, "stg_a", "stg.a 3", sources=3)
define(6, "load_local", "ldl 1, ldlw 10", sources=1, wait="Ss")
define(6, "load_private", "ldp 2", sources=1, wait="Sy")
define(6, "ldlv", "ldlv 31", sources=1, wait="Ss")
define(6, "store_local", "stl 4, stlw 11", sources=2)
define(6, "store_private", "stp 5", sources=2)
define(6, "stc", "stc 28", sources=1)
define(6, "stsc", "stsc 29", since="A7xx")
define(6, "ray_intersection", "ray_intersection 14", sources=4, wait="Sy", since="A7xx")
define(6, "atomic_local", prefixed("atomic.", ATOMICS + COUNTERS), sources=2, wait="Ss",
       atomic=True)
define(6, "atomic_global", prefixed("atomic.g.", ATOMICS + COUNTERS), sources=2, wait="Sy",
       atomic=True)
define(6, "ldib", "ldib.b 6", sources=2, wait="Sy")
define(6, "stib", "stib.b 29", sources=3)
define(6, "atomic_image", prefixed("atomic.b.", ATOMICS), sources=3, wait="Sy", atomic=True)
define(6, "resinfo", "resinfo.b 15", sources=1, wait="Ss")
define(6, "resinfo", "resbase 12", sources=1, wait="Ss", since="A7xx")
define(6, "ldc", "ldc 30", sources=2, wait="Sy")
define(6, "ldc_k", "ldc.k 30", sources=2, wait="Sy")
define(6, "get_id", "getspid 36, getwid 37", wait="Ss")
define(6, "getfiberid", "getfiberid 38", wait="Ss")
define(6, "shfl", prefixed("shfl.", "xor 1, up 2, down 3, rup 6, rdown 7"), sources=2, wait="Ss")

# Category 7: barriers, caches and aliases. ccinv has the number of dcinv, so it must come first.
define(7, "barrier", "bar 0, fence 1")
define(7, "sleep", "sleep 2")
define(7, "icinv", "icinv 3")
define(7, "ccinv", "ccinv 5", since="A7xx")
define(7, "cache", "dccln 4, dcinv 5, dcflu 6")
define(7, "lock", "lock 0, unlock 1", since="A7xx")
define(7, "alias", "alias.tex 0, alias.mem 2", sources=1, since="A7xx")
define(7, "alias_rt", "alias.rt 1", sources=1, since="A7xx")
