"""The part of vk.xml that the advertised versions and extensions require."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from capabilities import EXTENSIONS, FEATURES, NEEDS_MISSING_FEATURE, NOTHING_TO_DO, VERSIONS


@dataclass
class Parameter:
    type: str
    name: str
    declaration: str


@dataclass
class Command:
    name: str
    result: str
    parameters: list[Parameter]

    @property
    def level(self) -> str:
        first = self.parameters[0].type
        if first in ("VkDevice", "VkQueue", "VkCommandBuffer"):
            return "Device"
        return first.removeprefix("Vk") if first in ("VkInstance", "VkPhysicalDevice") else "Global"

    @property
    def used_parameters(self) -> list[Parameter]:
        return [p for p in self.parameters if p.type != "VkAllocationCallbacks"]

    @property
    def is_constructor(self) -> bool:
        """Whether it is vkCreateX(device, info, allocator, out)."""
        return (self.name.startswith("vkCreate") and self.level == "Device"
                and len(self.parameters) == 4)

    @property
    def is_destructor(self) -> bool:
        return self.name.startswith("vkDestroy") or self.name == "vkFreeMemory"

    @property
    def is_generated(self) -> bool:
        return (self.is_constructor or self.is_destructor or self.name in NOTHING_TO_DO
                or self.name in NEEDS_MISSING_FEATURE)


@dataclass
class Extension:
    name: str
    version: int
    level: str


def for_vulkan(parent: Element, path: str) -> list[Element]:
    return [e for e in parent.findall(path) if "vulkan" in e.get("api", "vulkan").split(",")]


def name_of(element: Element) -> str:
    return element.get("name") or element.findtext("name") or element.findtext("proto/name") or ""


def holds(condition: str) -> bool:
    """A condition joins versions and extensions with + for and, a comma for or, and brackets."""
    while inner := re.search(r"\(([^()]*)\)", condition):
        condition = condition.replace(inner[0], str(holds(inner[1])))
    present = ["True"] + EXTENSIONS + [f"VK_VERSION_{v.replace('.', '_')}" for v in VERSIONS]
    return any(all(name in present for name in choice.split("+"))
               for choice in condition.split(","))


def applies(requirement: Element) -> bool:
    """Some parts of an extension exist only together with another."""
    return all(holds(requirement.get(key, "True")) for key in ("extension", "feature", "depends"))


class Registry:
    def __init__(self, path: Path) -> None:
        root = ElementTree.parse(path).getroot()
        self._definitions = {
            name_of(e): e
            for e in for_vulkan(root, "types/type") + for_vulkan(root, "commands/command")}
        extensions = {name_of(e): e for e in root.findall("extensions/extension")}
        versions = [e for e in for_vulkan(root, "feature") if e.get("number") in VERSIONS]
        sources = versions + [extensions[name] for name in EXTENSIONS]

        self.extensions = [self._extension(extensions[name]) for name in EXTENSIONS]
        # For each name that the loader may ask for: its command, and its extension or "".
        self.entry_points = {
            name: (self._command(name), name_of(source) if source.tag == "extension" else "")
            for source in sources for name in self._required(source, "command")}
        self.commands = list({c.name: c for c, _ in self.entry_points.values()}.values())
        self.handles = sorted({
            p.type for c in self.commands for p in c.parameters
            if self._definitions[p.type].get("category") == "handle"})

        types = {name_of(e): e for source in sources
                 for e in map(self._resolve, self._required(source, "type"))}
        self.structure_types = {
            name: tag for name, e in types.items() for member in e.findall("member[1]")
            if (tag := member.get("values"))}
        self.features = {
            name: [name_of(m) for m in for_vulkan(e, "member") if m.findtext("type") == "VkBool32"]
            for name, e in types.items()
            if "VkPhysicalDeviceFeatures2" in e.get("structextends", "")
            or name == "VkPhysicalDeviceFeatures"}
        if unknown := set(FEATURES).difference(*self.features.values()):
            raise ValueError(f"no advertised version or extension has {sorted(unknown)}")

    def _resolve(self, name: str) -> Element:
        alias = self._definitions[name].get("alias")
        return self._resolve(alias) if alias else self._definitions[name]

    @staticmethod
    def _required(source: Element, kind: str) -> list[str]:
        return [name_of(e) for requirement in for_vulkan(source, "require") if applies(requirement)
                for e in requirement.findall(kind)]

    @staticmethod
    def _extension(element: Element) -> Extension:
        version = next(e.attrib["value"] for e in element.findall("require/enum")
                       if name_of(e).endswith("_SPEC_VERSION"))
        return Extension(name_of(element), int(version), element.attrib["type"])

    def _command(self, name: str) -> Command:
        element = self._resolve(name)
        parameters = [
            Parameter(p.findtext("type", ""), name_of(p), " ".join("".join(p.itertext()).split()))
            for p in for_vulkan(element, "param")]
        return Command(name_of(element), element.findtext("proto/type", ""), parameters)
