"""Reads the structs and enums of the public headers.

This is no C++ parser. It knows only the plain declarations that those headers use, and refuses any
other, so that nothing is left out without notice.
"""

import re
from dataclasses import dataclass, field

TOKEN = re.compile(r"\w+|::|\S")
NOT_DECLARATIONS = re.compile(r'//.*|^#.*|"[^"\n]*"', re.MULTILINE)
FIELD = re.compile(r"(?P<type>[\w:<>,* ]+?) (?P<name>\w+)(?P<array> \[ \d+ \])?(?: = .+| \{ \})?")


class HeaderError(Exception):
    pass


@dataclass
class Field:
    name: str
    type: str  # Without spaces, such as "std::vector<uint8_t>" or "uint32_t[4]".


@dataclass
class Declarations:
    """By qualified name, such as "Output::Kind", in the order in which they end."""
    structs: dict[str, list[Field]] = field(default_factory=dict)
    enums: dict[str, list[str]] = field(default_factory=dict)


class Parser:
    def __init__(self, text: str) -> None:
        self.tokens: list[str] = TOKEN.findall(NOT_DECLARATIONS.sub("", text))
        self.position = 0
        self.found = Declarations()

    def parse(self) -> Declarations:
        while self.position < len(self.tokens):
            if not self.definition(""):
                self.position += 1
        return self.found

    def definition(self, scope: str) -> bool:
        """Reads a struct or an enum if one is defined here."""
        ahead = " ".join(self.tokens[self.position:self.position + 6])
        head = re.match(r"(struct|enum)(?: class)? (\w+)(?: : \w+)? \{", ahead)
        if not head:
            return False
        self.take_until("{")
        if head[1] == "enum":
            self.enum_body(scope + head[2])
        else:
            self.struct_body(scope + head[2])
        self.take_until(";")
        return True

    def enum_body(self, name: str) -> None:
        enumerators = self.take_until("}").removesuffix(" ,").split(" , ")
        if not all(enumerator.isidentifier() for enumerator in enumerators):
            raise HeaderError(f"the enumerators of {name} must be plain names, without values")
        self.found.enums[name] = enumerators

    def struct_body(self, name: str) -> None:
        fields = []
        while self.tokens[self.position] != "}":
            if self.definition(name + "::"):
                continue
            member = self.take_until(";")
            if member.startswith("friend "):
                continue
            parts = FIELD.fullmatch(member)
            if not parts or parts["type"].endswith(","):
                raise HeaderError(f"'{member}' in {name} is not one plain field")
            spelling = parts["type"] + (parts["array"] or "")
            fields.append(Field(parts["name"], spelling.replace(" ", "")))
        self.found.structs[name] = fields

    def take_until(self, end: str) -> str:
        """The tokens before `end`, which is skipped too."""
        start = self.position
        self.position = self.tokens.index(end, start) + 1
        return " ".join(self.tokens[start:self.position - 1])


def parse(text: str) -> Declarations:
    return Parser(text).parse()
