"""The forms: where each field lies in the word, and how the instruction is written.

A form's text is literal but for the fields in braces. (sy) and (jp) are in every form.
"""

import re
from dataclasses import dataclass

from fields import (Field, absent, at, by_generation, choice, count, derived, flag, implied,
                    integer, leading, operand, ranges, special, text, unmarked, when)

# The encoder refuses these where a form has no room for them: dropping one changes the meaning.
MUST_FIT = "ss eq ul sat ei eolm eogm repeat nops offset".split()


@dataclass(frozen=True)
class Form:
    opcode_bits: str
    fixed: list[tuple[str, int]]
    body: Field

    def pattern(self, category: int, number: int) -> tuple[int, int]:
        """The mask and the value of the bits that identify an opcode."""
        mask = word = 0
        for bits, value in [("61-63", category), (self.opcode_bits, number), *self.fixed]:
            for low, width in ranges(bits):
                mask |= (1 << width) - 1 << low
                word |= value % (1 << width) << low
                value >>= width
            assert value == 0, f"a value does not fit bits {bits}"
        return mask, word

    def lacks(self) -> list[str]:
        return [member for member in MUST_FIT if member not in self.body.holds.split()]


FORMS: dict[str, Form] = {}


class Layout:
    """Forms that share their fields."""

    def __init__(self, opcode_bits: str, fixed: str = "", **fields: Field) -> None:
        self.opcode_bits, self.fixed = opcode_bits, fixed
        self.fields = {"name": Field(spell="io.literal(mnemonic(in.opcode));"),
                       "ss": leading("ss", "44"), "ul": leading("ul", "45"), **fields}

    def form(self, name: str, template: str, fixed: str = "", opcode_bits: str = "",
             **fields: Field) -> None:
        body = leading("sy", "60") + leading("jp", "59")
        for literal, field in re.findall(r"([^{]+)|\{(\w+)\}", template):
            body += text(literal) if literal else (self.fields | fields)[field]
        pairs = [item.split("=") for item in f"{self.fixed} {fixed}".split()]
        FORMS[name] = Form(opcode_bits or self.opcode_bits,
                           [(bits, int(value)) for bits, value in pairs], body)


def data_type(member: str, bits: str) -> Field:
    return choice(member, bits, "Type", "f16 f32 u16 u32 s16 s32 u8 u8_32".split())


def register(name: str, bits: str, half: str = "false") -> Field:
    return operand(name, "reg", at(bits), half)


def width(bits: str) -> Field:
    return Field(f"w.width(in, {at(bits)});", f"in.width = 2 << w.get({at(bits)});",
                 "in.width = io.number(in.width, 2, 256);")


def immediate(name: str, bits: str) -> Field:
    return operand(name, "immediate", at(bits))


RPT = leading("repeat", "40-41")
SAT = leading("sat", "42")


def promise(member: str, bit: str) -> Field:
    return by_generation(absent(member, f"only the 7xx has ({member})"), leading(member, bit))


# Category 0.
flow = Layout(
    "55-58,49", eq=leading("eq", "48"), rpt=leading("repeat", "40-42"),
    target=integer("target", "0-31", "target", signed=True), width=width("52-54"),
    p1=operand("src[0]", "predicate", "52", style="predicate"),
    p2=operand("src[1]", "predicate", "45", style="predicate"), index=immediate("src[0]", "32-36"))
flow.form("flow", "{ss}{eq}{promises}{rpt}{name}",
          promises=promise("eolm", "32") + promise("eogm", "33"))
flow.form("jump", "{ss}{name} #{target}")
flow.form("getlast", "{ss}{name}.w{width} #{target}")
flow.form("kill", "{ss}{eq}{name} {p1}")
flow.form("branch1", "{ss}{eq}{name} {p1}, #{target}", "55-58,49=1", "37-39")
flow.form("branch2", "{ss}{eq}{name} {p1}, {p2}, #{target}", "55-58,49=1", "37-39")
flow.form("brac", "{ss}{eq}{name}.{index} #{target}", "55-58,49=1", "37-39")

# Category 1.
FROM, TO = "is_half_in_moves(in.src_type)", "is_half_in_moves(in.type)"
move = Layout(
    "57-58", rpt=RPT, types=data_type("src_type", "50-52") + data_type("type", "46-48"),
    round=choice("round", "55-56", "Round", ["", "(even)", "(pos_infinity)", "(neg_infinity)"]),
    to=operand("dst", "move_destination", TO), dst=register("dst", "32-39", TO),
    src=special("move_source", "in"), address_src=special("address_source", "in"),
    a=register("src[0]", "0-7", FROM),
    lanes=Field(RPT.pack, RPT.unpack, "io.lanes(in);", RPT.holds))


def typed_as(name: str) -> Field:
    return implied("src_type", f"Type::{name}") + implied("type", f"Type::{name}")


move.form("mova", "{ss}{rpt}{ul}{name}{types} {round}a0.x, {address_src}",
          "50-52=4 46-48=4 32-39=244 49=0",
          types=typed_as("S16") + implied("dst", "Operand::reg(reg::a0, true)"))
move.form("mova1", "{ss}{rpt}{ul}{name}{types} {round}a1.x, {address_src}",
          "50-52=2 46-48=2 32-39=245 49=0",
          types=typed_as("U16") + implied("dst", "Operand::reg(reg::a1, true)"))
move.form("move", "{ss}{rpt}{ul}{name}.{types} {round}{to}, {src}{spelling}",
          spelling=Field(unpack="in.opcode = in.type == in.src_type ? Opcode::mov : Opcode::cov;"))
move.form("movs", "{ss}{rpt}{ul}{name}.{types} {round}{to}, {src}, {fiber}", "53-54=0 31=1",
          src=special("broadcast_source", "in"), fiber=special("fiber", "in.src[1]"))
move.form("swz", "{ss}{ul}{name}.{types} {round}{dst}, {c}, {a}, {b}", "57-58=2", "40-41",
          b=register("src[1]", "8-15", FROM), c=register("src[2]", "16-23", TO))
move.form("gat", "{ss}{ul}{name}.{types} {round}{dst}, {a}, {b}, {c}, {d}", "57-58=2", "40-41",
          b=register("src[1]", "8-15", FROM), c=register("src[2]", "16-23", FROM),
          d=register("src[3]", "24-31", FROM))
move.form("sct", "{ss}{ul}{name}.{types} {round}{dst}, {b}, {c}, {d}, {a}", "57-58=2", "40-41",
          b=register("src[1]", "8-15", TO), c=register("src[2]", "16-23", TO),
          d=register("src[3]", "24-31", TO))
move.form("movmsk", "{ss}{ul}{name}{types}.w{lanes} {to}", "50-52=3 46-48=3",
          types=typed_as("U32"), to=operand("dst", "move_destination", "false"))


# Categories 2 to 4. `half`, the width of the sources, is a local of the packer and the unpacker.
def width_bit(bit: str, half: str) -> Field:
    return Field(f"const bool half = {half};\nw.put({at(bit)}, !half);",
                 f"const bool half = !w.get({at(bit)});")


def fixed_width(half: str) -> Field:
    return Field(f"const bool half = {half};", f"const bool half = {half};")


def delay(second_bit: str, sources: int) -> Field:
    """(rptN) with the (r) of the first sources, or (nopN) in their bits."""
    call = f"w.delay(in, {second_bit}, {sources});"
    return Field(call, call, holds="repeat nops")


ALU_DST = operand("dst", "alu_destination", "half")
alu = Layout(
    "53-58", sat=SAT, rpt=RPT, delay1=delay("51", 1), delay2=delay("51", 2),
    dst=width_bit("52", "in.src[0].half") + operand("dst", "cat2_destination", "half"),
    ei=flag("ei", "47", "(ei)"),
    cond=choice("condition", "48-50", "Condition", "lt le gt ge eq ne".split()),
    src1=operand("src[0]", "alu_source", "0", "half"),
    src2=operand("src[1]", "alu_source", "16", "half"), r=leading("src[0].advances", "43"))
alu.form("unary", "{ss}{sat}{ul}{name} {ei}{dst}, {src1}{delay1}")
alu.form("binary", "{ss}{sat}{ul}{name} {ei}{dst}, {src1}, {src2}{delay2}")
alu.form("compare", "{ss}{sat}{ul}{name}.{cond} {ei}{dst}, {src1}, {src2}{delay2}")
alu.form("bary", "{ss}{sat}{ul}{name} {ei}{dst}, {src1}, {src2}{delay2}", "50=0")
alu.form("flat", "{ss}{sat}{ul}{name} {ei}{dst}, {src1}, {src2}{delay2}", "50=1")
alu.form("special", "{ss}{sat}{rpt}{ul}{name} {dst}, {src1}{r}",
         dst=width_bit("52", "in.src[0].half") + ALU_DST)


def cat3_source(index: int, takes: str, neg_bit: str = "") -> Field:
    low = ("0", "47", "16")[index]
    field = operand(f"src[{index}]", "cat3_source", low, "half", f"Cat3Source::{takes}")
    field = Field(field.pack, field.unpack, f"io.cat3_operand(in.src[{index}]);")
    if neg_bit:
        return field + leading(f"src[{index}].neg", neg_bit)
    return field + absent(f"src[{index}].neg", "this source cannot be negated")


def cat3_sources(first: str, third: str, neg_bits: tuple[str, str, str]) -> Field:
    return (cat3_source(0, first, neg_bits[0]) + text(", ") +
            cat3_source(1, "Register", neg_bits[1]) + text(", ") +
            cat3_source(2, third, neg_bits[2]))


NEGATIONS = ("14", "30", "31")
ternary = Layout(
    "55-58", sat=SAT, dst=ALU_DST, delay=delay("15", 3),
    srcs=cat3_sources("Const", "Const", NEGATIONS))
ternary.form("ternary16", "{ss}{sat}{ul}{name} {width}{dst}, {srcs}{delay}", "13=0",
             width=fixed_width("true"))
ternary.form("ternary32", "{ss}{sat}{ul}{name} {width}{dst}, {srcs}{delay}", "13=0",
             width=fixed_width("false"))
ternary.form("shift_mask", "{ss}{ul}{name} {width}{dst}, {srcs}{delay}", "13=1",
             width=width_bit("42", "in.src[1].half"),
             srcs=cat3_sources("Immediate", "Immediate", NEGATIONS))
for number, name in enumerate(["dp2acc", "dp4acc"]):
    ternary.form(name, "{ss}{sat}{ul}{name}.{sign}.{pack} {dst}, {srcs}{delay}",
                 f"13=1 46={number} 40-41=0",
                 sign=choice("mixed", "14", "bool", ["unsigned", "mixed"]),
                 pack=choice("high", "30", "bool", ["low", "high"]),
                 dst=fixed_width("false") + register("dst", "32-39"),
                 srcs=cat3_sources("Relative", "Relative", ("", "", "31")),
                 delay=Field(delay("15", 0).pack, delay("15", 0).unpack, holds="nops"))
for number, name in enumerate(["wmm", "wmm_accu"]):
    ternary.form(name, "{ss}{ul}{name} {width}{dst}, {srcs}{delay}", f"13=1 42={number}",
                 width=width_bit("31", "in.src[1].half"),
                 dst=operand("dst", "sized_register", at("32-39"), "46"),
                 srcs=cat3_sources("Relative", "Immediate", ("14", "30", "")))

# Category 5.
TYPED = "is_half(in.type)"
SRC1 = text(", ") + operand("src[0]", "sized_register", at("1-8"), "0")
SRC2 = text(", ") + register("src[1]", "9-16", "in.src[0].half")
TYPE5 = text("(") + data_type("type", "44-46") + text(")")
MASK = Field(f"w.put({at('40-43')}, in.mask);", f"in.mask = w.get({at('40-43')});",
             "in.mask = io.mask(in.mask);")
SHAPE = flag("is_3d", "48", ".3d") + flag("array", "49", ".a") + flag("has_offset", "52", ".o")
HOW = Field(spell="io.descriptor_mode(in);")
HAS_SRC2 = "in.has_offset || in.clamps"
texture = Layout(
    "54-58",
    shape=(SHAPE + flag("projected", "53", ".p") + flag("shadow", "50", ".s") + HOW
           + flag("clamps", "18", ".clp")),
    dst=TYPE5 + MASK + register("dst", "32-39", TYPED), width=width("19-20"),
    src0=when(HAS_SRC2, text(", ") + operand("src[1]", "sized_register", at("9-16"), "0")),
    src1=SRC1 + when(HAS_SRC2, SRC2), src2=SRC1 + SRC2, lane=SRC1,
    descriptor=special("texture_descriptor", "in"),
    ordinary=Field("w.ordinary_registers(in);"))
texture.form("isam", "{name}{shape} {dst}{src1}{offset}{descriptor}{ordinary}",
             shape=SHAPE + flag("vector", "50", ".v") + HOW + flag("is_1d", "18", ".1d", True),
             offset=when("!in.has_offset", integer("offset", "9-16", "offset")) + Field(
                 'w.require(!in.has_offset || !in.offset, "it has two kinds of offset");')
             + derived("53", "in.offset != 0"))
for sources in range(3):
    texture.form(f"texture{sources}", f"{{name}}{{shape}} {{dst}}{{src{sources}}}"
                 "{descriptor}{ordinary}")
texture.form("fine_derivative", "{name}{shape} {dst}{src1}{descriptor}{ordinary}", "45-46=0",
             dst=MASK + operand("dst", "sized_register", at("32-39"), "44") +
             Field(unpack="in.type = in.dst.half ? Type::F16 : Type::F32;"))
texture.form("tcinv", "{name}")
texture.form("brcst_active", "{name}.w{width} {dst}{lane}{ordinary}", "53=0")
texture.form("quad_broadcast", "{name} {dst}{src2}{ordinary}", "54-58=31 53=1", "19-20")
texture.form("quad_swap", "{name} {dst}{lane}{ordinary}", "54-58=31 53=1", "19-20")


# Category 6, by address.
def data(name: str, bits: str) -> Field:
    return unmarked(register(name, bits, TYPED), name, TYPED)


def either(name: str, bits: str, immediate_bit: str, half: str = "false") -> Field:
    field = operand(name, "register_or_immediate", at(bits), immediate_bit, half)
    return unmarked(field, name, half)


def scaled_index(bits: str) -> Field:
    parts = register("src[2]", bits) + integer("offset", "9-10") + integer("shift", "12-13")
    return Field(parts.pack, parts.unpack, "io.scaled_index(in);", parts.holds)


def base_address(bits: str) -> Field:
    return operand("src[0]", "register_or_constant", at(bits), "13")


def indexed(address: str, index: str, byte_offset: str) -> Field:
    """The address of ldg.a and stg.a. The 6xx scales its index, and the 7xx counts in bytes."""
    return by_generation(
        register("src[0]", address) + text("+") + scaled_index(index),
        base_address(address) + text("+") + register("src[2]", index) + text("+") +
        integer("offset", byte_offset) + absent("shift", "the 7xx does not shift an index"))


def access(element: Field) -> Field:
    return (choice("typed", "11", "bool", ["untyped", "typed"]) + text(".") +
            count("dimensions", "9-10") + text("d.") + element + text(".") +
            count("count", "12-13"))


ORDINARY = Field("w.ordinary_registers(in);")
TYPE6 = ORDINARY + data_type("type", "49-51")
ATOMIC_TYPE = by_generation(TYPE6, ORDINARY + special("wide_type", "in"))
LOAD_FROM, STORE_TO = register("src[0]", "14-21"), register("src[0]", "41-48")
memory = Layout(
    "54-58", "53=0", type=TYPE6, access=access(TYPE6),
    dst=register("dst", "32-39", TYPED), plain_dst=data("dst", "32-39"),
    value=register("src[1]", "1-8", TYPED), plain_value=data("src[1]", "1-8"),
    load=LOAD_FROM + integer("offset", "1-13", "offset", signed=True),
    store=STORE_TO + integer("offset", "32-39,9-13", "offset", signed=True),
    load_indexed=indexed("14-21", "1-8", "41-48"),
    store_indexed=indexed("41-48", "32-39", "14-21"),
    const=special("const_destination", "in"), slot=immediate("src[0]", "1-13"),
    n3=integer("count", "24-26"), n4=integer("count", "23-26"), n8=integer("count", "24-31"),
    address=either("src[0]", "14-21", "22"), operand=either("src[1]", "24-31", "23", TYPED))
memory.form("ldg", "{name}.{type} {dst}, g[{load}], {n3}", "0=1 22=0 23=1 52=0")
memory.form("ldg_a", "{name}.{type} {dst}, g[{load_indexed}], {n3}", "0=1 22=1 23=1 52=0")
memory.form("ldg_k", "{name}.{type} c[{const}], g[{load}], {n4}", "0=1 52=1")
memory.form("stg", "{name}.{type} g[{store}], {value}, {n3}", "23=1 40=1 52=0")
memory.form("stg_a", "{name}.{type} g[{store_indexed}], {value}, {n3}", "23=1 40=1 52=1")
memory.form("load_local", "{name}.{type} {plain_dst}, l[{load}], {n8}", "0=1 23=1")
memory.form("load_private", "{name}.{type} {plain_dst}, p[{load}], {n8}", "0=1 23=1")
memory.form("ldlv", "{name}.{type} {plain_dst}, l[{slot}], {n8}", "22=1 23=1")
memory.form("store_local", "{name}.{type} l[{store}], {plain_value}, {n8}", "23=1 40=1")
memory.form("store_private", "{name}.{type} p[{store}], {plain_value}, {n8}", "23=1 40=1")
memory.form("stc", "{name}.{type} c[{const}], {plain_value}, {n3}", "23=1")
memory.form("atomic_local", "{name}.{access}.l {plain_dst}, l[{address}], {operand}", "0=1 52=0")
memory.form("atomic_global", "{name}.{access}.g {plain_dst}, {address}, {operand}", "0=1 52=1",
            access=access(ATOMIC_TYPE))
memory.form("stsc", "{name}.{type} c[{word}], {first}, {n8}", "22=1 23=1",
            word=implied("dst.kind", "Operand::Kind::Const") + integer("dst.value", "32-39,9-13"),
            first=integer("offset", "1-8"))
memory.form("ray_intersection", "{name} {dst}, [{base}], {node}, {ray}, {flags}{ordinary}", "0=1",
            dst=register("dst", "32-39"), base=base_address("14-21"),
            node=register("src[1]", "1-8"), ray=register("src[2]", "24-31"),
            flags=register("src[3]", "41-48"), ordinary=ORDINARY)

# Category 6, by descriptor.
RESOURCE = special("resource", "in")
described = Layout(
    "14-19", "53=1 22=1", type=TYPE6, access=access(TYPE6),
    checked_access=access(TYPE6 + flag("rck", "40", ".rck")),
    mode=choice("index_mode", "6-7", "IndexMode", ["imm", "uniform", "nonuniform"]) +
    Field(spell="io.bindless_table(in);"),
    dst=register("dst", "32-39", TYPED), plain_dst=data("dst", "32-39"),
    value=register("src[1]", "32-39", TYPED), coord=register("src[0]", "24-31"),
    offset=integer("offset", "54-58,4-5", "offset") + derived("23", "in.offset != 0"),
    resource=RESOURCE, index=either("src[0]", "24-31", "23"),
    u32=ORDINARY + implied("type", "Type::U32"))
described.form("ldib", "{name}.{checked_access}.{mode} {dst}, {coord}{offset}, {resource}", "21=1")
described.form("stib", "{name}.{checked_access}.{mode} {value}, {coord}{offset}, {resource}",
               "21=1")
described.form("atomic_image", "{name}.{access}.{mode} {dst}{tied}, {coord}, {resource}",
               "21=1 52=1", access=access(ATOMIC_TYPE),
               tied=Field('w.require(in.src[1] == in.dst || in.src[1] == Operand{}, '
                          '"its value and its result are different registers");',
                          "in.src[1] = in.dst;"))
described.form("resinfo", "{name}.{access}.{mode} {plain_dst}, {resource}", "21=1")
described.form("ldc", "{u32}{name}{u}.offset{first}.{size}.{mode} {dst}, {index}, {resource}",
               "49-51=3 52=0", u=flag("u", "11", ".u"), first=integer("offset", "9-10"),
               size=count("count", "12-13"), dst=register("dst", "32-39"))
described.form("ldc_k", "{u32}ldc.{vecs}.k.{mode} c[a1.x], {index}, {resource}", "49-51=3 52=1",
               vecs=count("count", "32-39"))
described.form("get_id", "{name}.{type} {plain_dst}")
described.form("getfiberid", "{name}.{type} {plain_dst}", "23=1")

# Category 6, the shuffles.
Layout("45-47", "53=1 14-22=0 54-58=27").form(
    "shfl", "{name}.{type} {dst}, {value}, {distance}", type=TYPE6,
    dst=register("dst", "32-39", TYPED), value=register("src[1]", "1-8", TYPED),
    distance=either("src[0]", "24-31", "23"))

# Category 7.
barrier = Layout("55-58")
barrier.form("barrier", "{ss}{name}{scope}", "49=1",
             scope=flag("global", "54", ".g") + flag("local", "53", ".l") +
             flag("reads", "52", ".r") + flag("writes", "51", ".w"))
barrier.form("sleep", "{ss}{name}.{time}", time=choice("long_sleep", "51", "bool", ["s", "l"]))
barrier.form("icinv", "{ss}{name}")
barrier.form("cache", "{ss}{name}.{scope}", scope=choice("all", "51", "bool", ["shr", "all"]))
barrier.form("ccinv", "{ss}{name}", "49=1 52=1 54=1")
barrier.form("lock", "{ss}{name}", "55-58=7 49=1 54=1", "51")

alias = Layout("47,49", "55-58=8", type=special("alias_type", "in"),
               more=integer("count", "40-43"), value=special("alias_value", "in"))
alias.form("alias", "{ss}{name}.{type}.{more} {dst}, {value}", dst=register("dst", "32-39", TYPED))
alias.form("alias_rt", "{ss}{name}.{type}.{more} {color}, {value}",
           color=integer("offset", "32-36", "color_component"))
