"""generate.py TEMPLATE HEADERS OUTPUT: renders a template over the public headers in a folder."""

import sys
from pathlib import Path

from mako.template import Template  # type: ignore[import]

from api import C_HEADER, CPP_HEADERS, c_name, element_type, read_api, snake_case
from headers import HeaderError


def main() -> None:
    template, folder, output = map(Path, sys.argv[1:])
    try:
        api = read_api("".join((folder / name).read_text() for name in CPP_HEADERS),
                       (folder / C_HEADER).read_text())
    except HeaderError as error:
        sys.exit(f"{folder}: error: {error}")
    text = Template(template.read_text()).render(api=api, c_name=c_name, element_type=element_type,
                                                 snake_case=snake_case)
    output.write_text(f"// Generated from {template.name}.\n\n{text}")


if __name__ == "__main__":
    main()
