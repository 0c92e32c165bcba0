"""Reads the .cubex files that Partitur writes with Python's own tar and XML parsers, sharing no code with it."""

import struct
import tarfile
import xml.etree.ElementTree as ElementTree
from collections import defaultdict

CODES = {"UINT64": "Q", "INT64": "q", "INTEGER": "q"}


class Cubex:
    def __init__(self, path):
        with tarfile.open(path) as archive:
            self.members = {member.name: archive.extractfile(member).read() for member in archive}
        self.anchor = ElementTree.fromstring(self.members["anchor.xml"])
        self.metrics = {metric.findtext("uniq_name"): metric for metric in self.anchor.iter("metric")}
        by_id = {region.get("id"): region for region in self.anchor.iter("region")}
        self.regions = {region.findtext("name"): region for region in by_id.values()}
        self.roots = self.anchor.findall("program/cnode")
        self.nodes = list(self.anchor.iter("cnode"))
        self.parents = {child: node for node in self.nodes for child in node.findall("cnode")}
        self.names = {node: by_id[node.get("calleeId")].findtext("name") for node in self.nodes}
        by_column = {int(location.get("Id")): (int(group.findtext("rank")), int(location.findtext("rank")))
                     for group in self.anchor.iter("locationgroup") for location in group.findall("location")}
        self.locations = [by_column[column] for column in range(len(by_column))]

    def path(self, node):
        """The names below the program's own region, joined by slashes."""
        names = []
        while node in self.parents:
            names.append(self.names[node])
            node = self.parents[node]
        return "/".join(reversed(names))

    def stored_rows(self, name):
        metric = self.metrics[name]
        order = self.nodes
        if metric.get("type") == "INCLUSIVE":
            order = [node for root in self.roots
                     for node in [root, *(child for inner in root.iter("cnode") for child in inner.findall("cnode"))]]
        index = self.members.get(f"{metric.get('id')}.index", b"")[22:]
        data = self.members.get(f"{metric.get('id')}.data", b"")[10:]
        layout = f"<{len(self.locations)}{CODES.get(metric.findtext('dtype'), 'd')}"
        return {order[position]: row
                for (position,), row in zip(struct.iter_unpack("<I", index), struct.iter_unpack(layout, data))}

    def values(self, name, rank=None, thread=None):
        """Non-zero values by call path, as stored, summed over the chosen locations."""
        result = defaultdict(int)
        for node, row in self.stored_rows(name).items():
            for location, value in zip(self.locations, row):
                if value and rank in (None, location[0]) and thread in (None, location[1]):
                    result[self.path(node)] += value
        return dict(result)
