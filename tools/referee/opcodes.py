"""The opcodes that the referee knows, in the families that its rules speak of."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CONDITIONAL = words("br bany ball braa brao getone getlast shps")
BRANCHES = CONDITIONAL | {"jump"}
TIMELESS_FLOW = words("jump br braa brao")
PREDICATION = words("predt predf prede")
CAT0 = BRANCHES | PREDICATION | words("nop end kill shpe chmask chsh")
CAT1 = words("mov cov mova mova1 movs swz gat sct movmsk")
CAT2_UNARY = words("sign.f absneg.f floor.f ceil.f rndne.f rndaz.f trunc.f absneg.s not.b "
                   "bfrev.b clz.s clz.b cbits.b")
CAT2 = CAT2_UNARY | words(
    "add.f min.f max.f mul.f cmps.f cmpv.f bary.f flat.b add.u add.s sub.u sub.s cmps.u cmps.s "
    "cmpv.u cmpv.s min.u min.s max.u max.s mul.u24 mul.s24 mull.u and.b or.b xor.b shl.b shr.b "
    "ashr.b mgen.b getbit.b")
MADS = words("mad.u16 mad.s16 mad.u24 mad.s24 mad.f16 mad.f32 madsh.u16 madsh.m16")
SELECTS = words("sel.b16 sel.b32 sel.s16 sel.s32 sel.f16 sel.f32")
SHIFT_MASKS = words("shrm shlm shrg shlg andg")
DOTS = words("dp2acc dp4acc")
SUMS = words("sad.s16 sad.s32")
CAT3 = MADS | SELECTS | SHIFT_MASKS | DOTS | SUMS
CAT4 = words("rcp rsq log2 exp2 sin cos sqrt hrsq hlog2 hexp2")
GRADIENTS = words("samgq samgp0 samgp1 samgp2 samgp3")
WITH_LOD = words("isaml samb saml")
SAMPLES = GRADIENTS | WITH_LOD | words("isam isamm sam getlod gather4r gather4g gather4b gather4a")
DERIVATIVES = words("dsx dsy dsxpp dsypp")
SHUFFLES = words("brcst quad_shuffle")
CAT5 = SAMPLES | DERIVATIVES | SHUFFLES | words("getsize getbuf getpos getinfo rgetpos rgetinfo")
LOCAL_LOADS = words("ldl ldlw ldlv")
FAR_LOADS = words("ldg ldp ldib ldc ray_intersection")
STORES = words("stg stl stlw stp stib")
CONST_WRITES = {"stc": "ss", "stsc": "ss", "ldc.k": "sy", "ldg.k": "sy"}  # and what awaits each
CAT6 = LOCAL_LOADS | FAR_LOADS | STORES | frozenset(CONST_WRITES) | words(
    "atomic atomic.b atomic.g resinfo getfiberid getspid getwid shfl")
BARRIERS = words("bar fence ccinv")
ALIASES = words("alias.tex alias.rt")
CAT7 = BARRIERS | ALIASES | words("lock unlock")
CATEGORY = {op: cat for cat, ops in enumerate((CAT0, CAT1, CAT2, CAT3, CAT4, CAT5, CAT6, CAT7))
            for op in ops}

VARYING_FETCHES = words("bary.f flat.b ldlv")
QUAD_USERS = words("sam samb getlod dsx dsy dsxpp dsypp quad_shuffle")
HELPER_USERS = QUAD_USERS | words("brcst movmsk bany ball")
PREDICATE_WRITERS = words("cmps.f cmps.u cmps.s and.b or.b xor.b not.b getbit.b")
RESIZING = SHIFT_MASKS | words(
    "add.f mul.f bary.f flat.b mad.f16 mad.f32 add.u add.s sub.u sub.s min.u min.s max.u max.s "
    "absneg.s and.b or.b not.b xor.b shl.b shr.b ashr.b mul.u24 mul.s24 mull.u "
    "cmps.f cmps.u cmps.s cmpv.f")
FULL_CAT3 = DOTS | words(
    "madsh.u16 madsh.m16 mad.u24 mad.s24 mad.f32 sel.b32 sel.s32 sel.f32 sad.s32")
UNREPEATABLE = DOTS | words("rcp movs")
HALF_TYPES = words("f16 u16 s16 u8 s8")
FLOAT_TABLE = words("0.0 0.5 1.0 2.0 4.0 e pi 1/pi 1/log2(e) log2(e) 1/log2(10) log2(10)")
