"""Read what `-v` says."""

import re

PROBE = re.compile(r" probe: (.*) \(")


def probes(client):
    """The arguments of each probe that has ended, but for those that only check defaults."""
    return PROBE.findall(client.stderr())
