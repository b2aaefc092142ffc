"""The Adreno's own opcodes and intrinsics. src/compiler/nir/tables explains the columns."""

from intrinsics import AGREES, DIFFERS, intrinsic
from opcodes import op

op("umul_low_adreno", "u32 u32 -> u32", "(a & 0xffff) * (b & 0xffff)", "commutative")
op("imadsh_adreno", "u32 u32 u32 -> u32", "((a & 0xffff) * (b >> 16) << 16) + c")
op("uclz_adreno", "u -> i", "a ? static_cast<int>(bits) - 1 - highest_bit(a) : -1")
op("iclz_adreno", "i -> i",
   "a == 0 || a == -1 ? -1 : static_cast<int>(bits) - 1 - highest_bit(a < 0 ? ~a : a)")
# The sine and cosine of an angle that is already within [-pi, pi].
op("fsin_adreno", "f -> f", "sine(a)", "transcendental")
op("fcos_adreno", "f -> f", "cosine(a)", "transcendental")

# In each cluster, the upper half gets the value of the last active invocation of the lower half.
# The lower half gets the fallback, and so does an upper half if there is no such invocation.
intrinsic("brcst_active_adreno", "value fallback", "cluster_size", "scalar", DIFFERS)
# These take the value of another invocation, and are undefined if that one is not active. The index
# or the distance must be equal in all active invocations.
intrinsic("read_invocation_adreno", "value index", "", "scalar", AGREES)
for direction in ("xor", "up", "down"):
    intrinsic(f"shuffle_{direction}_adreno", "value distance", "", "scalar", DIFFERS)
