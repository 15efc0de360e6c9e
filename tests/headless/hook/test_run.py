import importlib.util

import pytest

import decisis.store
from decisis.headless.hook.run import OwnModules


@pytest.mark.parametrize("name", ["decisis.store.clock", "decisis.store.notes"])
def test_a_module_or_package_of_ours_is_found_where_python_finds_it(name):
    quick, usual = OwnModules.find_spec(name, decisis.store.__path__), importlib.util.find_spec(name)
    assert (quick.loader, quick.submodule_search_locations) == (usual.loader, usual.submodule_search_locations)
    assert importlib.util.module_from_spec(quick).__file__ == usual.origin


@pytest.mark.parametrize("name", ["decisis.store.absent", "other.clock"])
def test_anything_else_is_left_to_python(name):
    assert OwnModules.find_spec(name, decisis.store.__path__) is None
