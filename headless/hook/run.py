"""One hook process, from start to exit. Most of its time goes on loading modules, so that is made cheap first."""

from __future__ import annotations

import gc
import os
import sys
from _frozen_importlib import ModuleSpec  # these are `importlib.machinery`'s, which would load `warnings`
from _frozen_importlib_external import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn


class OwnModules:
    """Finds a module of ours where it must be. Python would ask each finder in turn, and list each folder."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        if not (path and name.startswith("decisis.")):
            return None
        place = f"{path[0]}{os.sep}{name.rpartition('.')[2]}"
        for file, folders in ((f"{place}.py", None), (f"{place}{os.sep}__init__.py", [place])):
            if os.path.isfile(file):
                spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
                spec.submodule_search_locations, spec.has_location = folders, True
                spec.cached = ""  # the loader works out the bytecode's path for itself
                return spec
        return None


def run_hook(arguments: list[str]) -> NoReturn:
    gc.disable()
    sys.meta_path.insert(0, OwnModules)
    from decisis.headless.hook.respond import respond
    from decisis.store.patience import hurry

    hurry()
    out, err, code = respond(arguments)
    for stream, text in ((sys.stdout, out), (sys.stderr, err)):
        stream.buffer.write(text.encode("utf-8", "replace"))
        stream.buffer.flush()
    os._exit(code)  # every file is closed, and tearing the interpreter down would cost a sixth of the run
