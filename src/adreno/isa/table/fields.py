"""The kinds of field. Each says in C++ how it is packed, unpacked and spelled.

In the snippets, `in` is the Instruction, `w` a Packer or an Unpacker, and `io` a Syntax.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Field:
    pack: str = ""
    unpack: str = ""
    spell: str = ""
    holds: str = ""  # The members of Instruction that it has room for.

    def __add__(self, other: "Field") -> "Field":
        pairs = zip(vars(self).values(), vars(other).values())
        return Field(*(f"{mine}\n{theirs}".strip() for mine, theirs in pairs))


def ranges(bits: str) -> list[tuple[int, int]]:
    """The (lowest bit, width) of each part of "32-39,9-13", least significant part first."""
    ends = [[int(end) for end in part.split("-")] for part in bits.split(",")]
    return [(part[0], part[-1] - part[0] + 1) for part in ends]


def size(bits: str) -> int:
    return sum(width for _, width in ranges(bits))


def at(bits: str) -> str:
    return "{" + ", ".join(f"{low}, {width}" for low, width in ranges(bits)) + "}"


def text(literal: str) -> Field:
    return Field(spell=f'io.literal("{literal}");')


def implied(member: str, value: str) -> Field:
    """A member whose value follows from the opcode."""
    return Field(unpack=f"in.{member} = {value};", spell=f"in.{member} = {value};")


def derived(bits: str, value: str) -> Field:
    """Bits that only repeat what other fields say."""
    return Field(pack=f"w.put({at(bits)}, {value});")


def leading(member: str, bits: str) -> Field:
    """A flag or a count before the mnemonic, where the text is the same for all forms."""
    return Field(pack=f"w.put({at(bits)}, in.{member});",
                 unpack=f"in.{member} = w.get({at(bits)});", holds=member)


def flag(member: str, bit: str, spelling: str, inverted: bool = False) -> Field:
    invert = "!" if inverted else ""
    return Field(f"w.put({at(bit)}, {invert}in.{member});",
                 f"in.{member} = {invert}w.get({at(bit)});",
                 f'in.{member} = io.flag("{spelling}", in.{member});', member)


def choice(member: str, bits: str, ctype: str, names: list[str]) -> Field:
    value = f"static_cast<unsigned>(in.{member})"
    spellings = ", ".join(f'"{name}"' for name in names)
    check = f'w.require({value} < {len(names)}, "the {member} is invalid");\n'
    return Field(f"{check if len(names) < 1 << size(bits) else ''}w.put({at(bits)}, {value});",
                 f"in.{member} = static_cast<{ctype}>(w.get({at(bits)}));",
                 f"in.{member} = static_cast<{ctype}>(io.choice({{{spellings}}}, {value}));")


def integer(member: str, bits: str, style: str = "number", signed: bool = False,
            least: int = 0) -> Field:
    """`least` is the value that zero bits stand for. `style` is a method of Syntax."""
    low = -(1 << size(bits) - 1) if signed else least
    limits = f"{low}LL, {low + (1 << size(bits)) - 1}LL"
    kind = "_signed" if signed else ""
    return Field(f"w.put{kind}({at(bits)}, in.{member} - {least});",
                 f"in.{member} = w.get{kind}({at(bits)}) + {least};",
                 f"in.{member} = io.{style}(in.{member}, {limits});", member)


def count(member: str, bits: str) -> Field:
    return integer(member, bits, least=1)


def special(name: str, *arguments: str, holds: str = "") -> Field:
    """A field with a method of its own in Packer, Unpacker and Syntax."""
    call = f"{name}({', '.join(arguments)});"
    return Field(f"w.{call}", f"w.{call}", f"io.{call}", holds)


def operand(name: str, method: str, *arguments: str, style: str = "operand") -> Field:
    """An operand that `method` of Packer and Unpacker handles, and `style` of Syntax spells."""
    call = f"w.{method}({', '.join([f'in.{name}', *arguments])});"
    return Field(call, call, f"io.{style}(in.{name});")


def unmarked(field: Field, name: str, half: str) -> Field:
    """The same operand, where the text leaves its `h` to the type."""
    return Field(field.pack, field.unpack, f"io.unmarked_operand(in.{name}, {half});")


def when(condition: str, field: Field) -> Field:
    parts = (field.pack, field.unpack, field.spell)
    pack, unpack, spell = (part and f"if ({condition}) {{\n{part}\n}}" for part in parts)
    return Field(pack, unpack, spell, field.holds)


def by_generation(a6xx: Field, a7xx: Field) -> Field:
    def either(walker: str, old: str, new: str) -> str:
        if old == new:
            return old
        return f"if ({walker}.generation == Generation::A7xx) {{\n{new}\n}} else {{\n{old}\n}}"

    return Field(either("w", a6xx.pack, a7xx.pack), either("w", a6xx.unpack, a7xx.unpack),
                 either("io", a6xx.spell, a7xx.spell), f"{a6xx.holds} {a7xx.holds}")


def absent(member: str, complaint: str) -> Field:
    """A member that must be zero."""
    return Field(pack=f'w.require(!in.{member}, "{complaint}");')
