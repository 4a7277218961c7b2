"""Read the XML file that describes a product."""

from pathlib import Path
from xml.etree import ElementTree

from bandlab.io.blame import blame
from bandlab.io.cubes.limits import MOST_HEADER_BYTES, check_bytes


def read_xml(path: Path) -> ElementTree.Element:
    with blame(path):
        check_bytes("the metadata", path.stat().st_size, MOST_HEADER_BYTES)
        return ElementTree.parse(path).getroot()
