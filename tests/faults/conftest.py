from collections import defaultdict

import pytest

from support.faults import FULL, Site


@pytest.fixture
def site(tmp_path, record_property):
    return Site(tmp_path / "shop", record_property)


def pytest_terminal_summary(terminalreporter):
    """Times are reported and never asserted, since they depend on the machine's load."""
    figures = defaultdict(list)
    for report in terminalreporter.getreports("passed") if FULL else ():
        for name, value in report.user_properties:
            figures[name].append((value, report.head_line))
    for name, values in sorted(figures.items()):
        if name.endswith("seconds"):
            longest, test = max(values)
            terminalreporter.line(f"{name}: the longest of {len(values)} is {longest:.2f}, in {test}")
        else:
            terminalreporter.line(f"{name}: {sum(value for value, _ in values)}")
