"""generate.py TEMPLATE VK_XML OUTPUT: renders a template over the structures that extend others."""

import sys
from pathlib import Path
from xml.etree import ElementTree

from mako.template import Template  # type: ignore[import]


def names_in_core_header(registry: ElementTree.Element) -> set[str]:
    """The types of Vulkan itself, and of the extensions that need no platform's headers."""
    parts = [part for part in [*registry.findall("feature"), *registry.findall("extensions/")]
             if "vulkan" in part.get("api", part.get("supported", "")).split(",")
             and not part.get("platform")]
    return {kind.attrib["name"] for part in parts for require in part.findall("require")
            if require.get("api", "vulkan") == "vulkan" for kind in require.findall("type")}


def main() -> None:
    template, vk_xml, output = map(Path, sys.argv[1:])
    registry = ElementTree.parse(vk_xml).getroot()
    wanted = names_in_core_header(registry)
    structures = {kind.attrib["name"]: member.attrib["values"]
                  for kind in registry.findall("types/type[@structextends]")
                  for member in kind.findall("member[@values]") if kind.get("name") in wanted}
    text = Template(template.read_text()).render(structures=structures)
    output.write_text(f"// Generated from {template.name}.\n\n{text}")


if __name__ == "__main__":
    main()
