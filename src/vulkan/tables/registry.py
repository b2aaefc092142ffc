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
class EntryPoint:
    """A name that the loader may ask for."""

    command: Command
    extension: str  # Empty for a core command.
    minor_version: int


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


def declaration_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def class_of(handle: str) -> str:
    """The driver's class, such as Swapchain for VkSwapchainKHR."""
    return handle.removeprefix("Vk").removesuffix("KHR")


def property_of(structure: str, member: str) -> str:
    """The name of a property among all of them, which is its name in VkPhysicalDeviceVulkan11...
    and the like. Only the structure for subgroups has shorter ones."""
    if structure == "VkPhysicalDeviceSubgroupProperties" and not member.startswith("subgroup"):
        return "subgroup" + member[0].upper() + member[1:]
    return member


class Registry:
    def __init__(self, path: Path) -> None:
        root = ElementTree.parse(path).getroot()
        additions = ElementTree.parse(Path(__file__).with_name("additions.xml")).getroot()
        self._definitions = {
            name_of(e): e for tree in (additions, root)
            for e in for_vulkan(tree, "types/type") + for_vulkan(tree, "commands/command")}
        extensions = {name_of(e): e for tree in (additions, root)
                      for e in tree.findall("extensions/extension")}
        versions = [e for e in for_vulkan(root, "feature") if e.get("number") in VERSIONS]
        sources = versions + [extensions[name] for name in EXTENSIONS]

        self.extensions = [self._extension(extensions[name]) for name in EXTENSIONS]
        self._read_commands(sources)
        self._read_structures(sources)
        added = [e for e in additions.findall("extensions/extension") if e in sources]
        self.added_structures = {
            name: [declaration_of(m) for m in self._definitions[name].findall("member")]
            for e in added for name in self._required(e, "type")}
        self.added_commands = [
            self._command(name) for e in added for name in self._required(e, "command")]

    def _read_commands(self, sources: list[Element]) -> None:
        # A command with aliases goes by the first that is required, whichever vk.xml prefers.
        commands: dict[str, Command] = {}
        self.entry_points: dict[str, EntryPoint] = {}
        for source in sources:
            is_extension = source.tag == "extension"
            for name in self._required(source, "command"):
                command = commands.setdefault(name_of(self._resolve(name)), self._command(name))
                self.entry_points[name] = EntryPoint(
                    command, name_of(source) if is_extension else "",
                    0 if is_extension else VERSIONS.index(source.attrib["number"]))
        self.commands = list(commands.values())
        self.handles = sorted({
            p.type for c in self.commands for p in c.parameters
            if self._definitions[p.type].get("category") == "handle"})
        # The VkObjectType of each handle that can be created.
        self.object_types = {
            handle: self._definitions[handle].attrib["objtypeenum"] for handle in self.handles
            if "vkCreate" + handle.removeprefix("Vk") not in NEEDS_MISSING_FEATURE}

    def _read_structures(self, sources: list[Element]) -> None:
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
        # For each structure, the property behind each member after sType and pNext.
        self.properties = {
            name: {name_of(m): property_of(name, name_of(m)) for m in for_vulkan(e, "member")[2:]}
            for name, e in types.items()
            if "VkPhysicalDeviceProperties2" in e.get("structextends", "")}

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
        parameters = [Parameter(p.findtext("type", ""), name_of(p), declaration_of(p))
                      for p in for_vulkan(element, "param")]
        return Command(name, element.findtext("proto/type", ""), parameters)
