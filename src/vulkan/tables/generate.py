"""Renders one template over the Vulkan registry: generate.py TEMPLATE VK_XML OUTPUT."""

import sys
from pathlib import Path

from mako.template import Template

import capabilities
from registry import Registry, class_of


def main() -> None:
    template, xml, output = map(Path, sys.argv[1:])
    text = Template(template.read_text(), strict_undefined=True).render(
        registry=Registry(xml), capabilities=capabilities, class_of=class_of)
    output.write_text(f"// Generated from {template.name}.\n\n{text}")


if __name__ == "__main__":
    main()
